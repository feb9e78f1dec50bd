"""An input in memory gives what its file gives, in every verb."""

import io

import numpy as np
import pytest
import soundfile
import soxr
from PIL import Image

import keras_signclf as ksc


def scores(model, inputs, **options):
    return [list(answer.scores.values()) for answer in ksc.predict(model, inputs, **options)]


FORMS = {
    "samples by channels": lambda x: np.stack([x, x], axis=1) / 32768,
    "channels by samples": lambda x: np.stack([x, x]) / 32768,
    "one channel first": lambda x: x[None] / 32768,
    "int16": lambda x: x,
    "int32": lambda x: x.astype("int32"),
    "int64": lambda x: x.astype("int64"),
    "24 bits in int32": lambda x: x.astype("int32") << 8,
    "full int32": lambda x: x.astype("int32") << 16,
    "unscaled floats": lambda x: x.astype("f"),
    "int32 channels by samples": lambda x: np.stack([x, x]).astype("int32"),
}


@pytest.fixture(scope="module")
def clips(sound):
    files = sorted(sound.new.glob("*/*_[01].wav"))
    padded = [np.pad(soundfile.read(file, dtype="int16")[0], (4000, 5000)) for file in files]
    return padded, [file.parent.name for file in files]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_samples_is_the_clean_array(sound, clips, form):
    clean, odd = [clip / 32768 for clip in clips[0]], [form(clip) for clip in clips[0]]
    model, expected = sound.model, scores(sound.model, clean)
    np.testing.assert_allclose(scores(model, odd), expected, atol=1e-4)
    np.testing.assert_allclose(scores(model, odd[0]), expected[:1], atol=1e-4)
    np.testing.assert_allclose(
        ksc.evaluate(model, (odd, clips[1])).probabilities, expected, atol=1e-4
    )
    assert ksc.scan(model, odd[2]) == ksc.scan(model, clean[2]) != []
    found, wanted = (ksc.inspect((x, clips[1]), sampling_rate=16000) for x in (odd, clean))
    assert (found.band, found.to_dict()["clipped"]) == (wanted.band, [])


def test_two_different_clips_are_a_batch_and_not_stereo(sound, clips):
    answers = ksc.predict(sound.model, np.stack([clips[0][0], clips[0][-1]]))
    assert [answer.label for answer in answers] == ["beep", "knock"]


@pytest.mark.parametrize("rate", [22050, 48000])
def test_an_array_at_another_rate(sound, clips, rate):
    clean = [clip / 32768 for clip in clips[0]]
    other = [soxr.resample(clip, 16000, rate) for clip in clean]
    labels = [answer.label for answer in ksc.predict(sound.model, clean)]
    assert [a.label for a in ksc.predict(sound.model, other, sampling_rate=rate)] == labels
    assert ksc.evaluate(sound.model, (other, labels), sampling_rate=rate).accuracy == 1
    (event,), (expected,) = (
        ksc.scan(sound.model, other[2], sampling_rate=rate),
        ksc.scan(sound.model, clean[2]),
    )
    assert (event.label, event.start) == (expected.label, pytest.approx(expected.start, abs=0.03))


def test_a_built_model_is_trained_on_arrays_at_their_own_rate(clips):
    model = ksc.models.audio_resnet(3, sampling_rate=8000)
    ksc.train(clips, model=model, sampling_rate=16000, epochs=1, validation=0)
    assert ksc.evaluate(model, clips, sampling_rate=16000).num_seen == 6


@pytest.mark.parametrize("form", ["palette", "turned", "transparent"])
def test_a_pillow_image_is_its_file(picture, form, tmp_path):
    image, path = Image.open(picture.new / "five/synthetic_0.png"), tmp_path / "a.png"
    exif = Image.Exif()
    exif[274] = 6
    if form == "turned":
        image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    else:
        image.convert("P").save(path, **{"transparency": 0} if form == "transparent" else {})
    expected = scores(picture.model, path)
    assert scores(picture.model, Image.open(path)) == expected
    assert scores(picture.model, [Image.open(path)]) == expected
    assert (
        ksc.evaluate(picture.model, [(Image.open(path), "five")]).probabilities.tolist() == expected
    )


@pytest.mark.parametrize("kind", ["sound", "picture"])
def test_bytes_and_open_files_are_their_file(kind, request):
    trained = request.getfixturevalue(kind)
    path = min(trained.new.glob("*/*"))
    written = io.BytesIO()
    written.write(path.read_bytes())
    with path.open("rb") as file:
        for given in (path.read_bytes(), file, written, [path.read_bytes()]):
            assert scores(trained.model, given) == scores(trained.model, path)
    assert ksc.inspect([(path.read_bytes(), "a")]).examples[0].kind == kind
    with pytest.raises(
        ksc.InputError, match=r"^Cannot read any.*\n.*Input 0: it is damaged.{,99}$"
    ):
        ksc.predict(trained.model, bytes(9000))


def test_a_report_on_stereo_arrays_and_a_clip_of_one_sample(clips, tmp_path):
    data = [
        np.stack([clips[0][0]] * 2, axis=1),
        np.stack([clips[0][1]] * 2),
        np.array([0.5]),
        np.array([0.5, -0.5]),
    ]
    for rate in (8000, 48000):
        ksc.inspect(
            (data, ["b", "c", "a", "a"]), sampling_rate=rate, report=tmp_path / "report.html"
        )
        assert (tmp_path / "report.html").read_text("utf-8").count("<audio") == 6
