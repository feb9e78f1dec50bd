"""Videos as people save them, and through the verbs, with a tiny network."""

import av
import keras
import numpy as np
import pytest
from making import sliding_square, tone, write_container, write_sound, write_video

import keras_signclf as ksc
from keras_signclf.core.example import InMemory
from keras_signclf.kinds import kind_of
from keras_signclf.kinds.video import input as video_input
from keras_signclf.kinds.video.files import describe_video
from keras_signclf.kinds.video.input import VideoInput

SPEC = VideoInput(5, 64, 64)
STEADY = np.linspace(4, 44, 21)


def left_edges(source):
    return (
        SPEC.decode(source if hasattr(source, "name") else InMemory(source))[:, 14, :, 0] > 135
    ).argmax(axis=1)


@pytest.mark.parametrize(
    ("suffix", "codec", "rate"),
    [
        ("mp4", "libx264", 30),
        ("mov", "mpeg4", 60),
        ("webm", "libvpx", 5),
        ("avi", "mpeg4", 24),
        ("mkv", "ffv1", 15),
    ],
)
def test_every_container_and_rate_gives_the_same_frames(tmp_path, suffix, codec, rate):
    path = write_video(tmp_path / f"a.{suffix}", sliding_square(STEADY), rate, codec)
    np.testing.assert_allclose(left_edges(path), [4, 14, 24, 34, 44], atol=3)
    assert kind_of(path) == kind_of(InMemory(path.read_bytes())) == "video"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_rotation_is_applied(tmp_path, degrees):
    stored = np.rot90(sliding_square(STEADY), -degrees // 90, axes=(1, 2))
    path = write_video(tmp_path / "a.mp4", stored, codec="libx264", rotation=degrees)
    np.testing.assert_allclose(left_edges(path), [4, 14, 24, 34, 44], atol=3)
    assert (describe_video(path).width, describe_video(path).height) == (64, 48)


def test_pace_idle_time_and_blank_frames_do_not_change_the_frames(random):
    slowed = sliding_square(np.repeat(STEADY, [1] * 10 + [6] * 11))
    idle = sliding_square(np.pad(STEADY, (300, 200), "edge"))
    noisy = (idle + random.normal(0, 3, idle.shape)).astype("uint8")
    with_blanks = np.insert(sliding_square(STEADY), [0, 0, 5, 9, 21], 0, axis=0)
    for frames in (slowed, idle, noisy, with_blanks):
        np.testing.assert_allclose(left_edges(frames), [4, 14, 24, 34, 44], atol=4)


def test_a_video_past_the_limit_is_refused(tmp_path):
    path = write_video(
        tmp_path / "a.mkv", sliding_square([4] * (video_input.MAX_CLIP_SECONDS + 2)), 1
    )
    with pytest.raises(ksc.InputError, match=r"a\.mkv: it is over the limit of 120 s"):
        SPEC.decode(path)


def test_cover_art_is_no_video(tmp_path):
    with av.open(str(path := tmp_path / "song.mp4"), "w") as song:
        cover = song.add_stream("mjpeg", width=64, height=48, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        track = song.add_stream("aac", 16000, layout="mono")
        song.mux(cover.encode(av.VideoFrame.from_ndarray(sliding_square([4])[0], "rgb24")))
        block = av.AudioFrame.from_ndarray(tone()[None], "fltp", "mono")
        block.rate, block.pts = 16000, 0
        song.mux([*track.encode(block), *track.encode()])
    assert kind_of(path) == "sound"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Squares that slide left or right, with a sound track that gives the class away too."""
    folder, random = tmp_path_factory.mktemp("videos"), np.random.default_rng(0)
    for number in range(16):
        places = np.linspace(random.integers(12), random.integers(38, 50), random.integers(8, 16))
        frames = np.roll(sliding_square(places), 3 * (number // 2), axis=1)
        name, step = (("right", 1), ("left", -1))[number % 2]
        sound = tone(500 + 300 * step, seconds=0.3) + random.normal(0, 0.1, 4800).astype("f")
        write_video(folder / name / f"{number}.mkv", frames[::step], sound=sound)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    keras.utils.set_random_seed(0)
    frames = keras.Input((4, 16, 16, 3))
    columns = keras.ops.max(frames, axis=(2, 4)) / 255
    network = keras.Model(frames, keras.layers.Flatten()(columns))
    untrained = ksc.models.classifier(network, ["left", "right"], learning_rate=0.05)
    train_ds = ksc.data.video_dataset(folder, num_frames=4, image_size=16, augment=True)
    untrained.fit(train_ds, epochs=25, verbose=0)
    return untrained


def test_silent_or_not_they_are_inspected_as_videos(folder, tmp_path):
    inspection = ksc.inspect(folder, report=tmp_path / "page.html")
    assert str(inspection).startswith("16 videos in 2 classes.")
    assert list(inspection.page().figures) == ["The frames that a model sees"]


def test_their_sound_is_never_trained_on_unasked(folder):
    with pytest.raises(ksc.InputError, match="hand_motion"):  # Its weights cannot be had here.
        ksc.train(folder)


@pytest.mark.parametrize("asked", [{"model": "audio_resnet"}, {"duration": 0.3}])
def test_a_sound_model_takes_their_sound(folder, asked):
    model = ksc.train(folder, epochs=1, **asked)
    assert model.input_shape[2:] == ()
    assert ksc.evaluate(model, folder).num_examples == len(ksc.predict(model, folder)) == 16


def test_a_damaged_or_pictureless_file_among_them_is_named(model, tmp_path):
    write_video(tmp_path / "left/a.mkv", sliding_square(STEADY))
    write_video(tmp_path / "right/b.mkv", sliding_square(STEADY))
    (tmp_path / "left/broken.mp4").write_bytes(b"nonsense" * 99)
    assert ksc.inspect(tmp_path).unreadable == [str(tmp_path / "left/broken.mp4")]
    song = write_container(tmp_path / "song.mp4", tone(), 16000, "aac")
    with pytest.raises(ksc.InputError, match=r"song\.mp4: it has no moving pictures"):
        ksc.predict(model, song)
    with pytest.raises(ksc.InputError, match=r"it is a sound\. Give this model a video"):
        ksc.predict(model, write_sound(tmp_path / "a.wav"))


def test_times_in_videos_are_refused_unless_a_sound_model_is_asked_for(tmp_path):
    write_video(tmp_path / "a.mkv", sliding_square(STEADY), sound=tone(seconds=2))
    (tmp_path / "a.txt").write_text("0.5\t1\thello\n")
    with pytest.raises(ksc.InputError, match="gives times in videos"):
        ksc.train(tmp_path)
    assert ksc.data.audio_dataset(tmp_path, duration=0.5).class_names == ["background", "hello"]


def test_a_re_encoded_copy_is_found_but_a_reversed_one_is_no_copy(tmp_path):
    frames = sliding_square(STEADY)
    write_video(tmp_path / "a/1.mkv", frames)
    write_video(tmp_path / "a/2.mp4", frames, codec="libx264")
    write_video(tmp_path / "b/3.mkv", frames[::-1])
    assert ksc.inspect(tmp_path).duplicates == [
        [str(tmp_path / "a/1.mkv"), str(tmp_path / "a/2.mp4")]
    ]


def test_a_model_of_videos_is_scored_saved_and_exported(model, folder, tmp_path):
    ksc.export(model, tmp_path / "m.tflite")
    model.save(tmp_path / "m.keras")
    for each in (model, tmp_path / "m.keras", tmp_path / "m.tflite"):
        assert ksc.evaluate(each, folder).accuracy == 1
    wrong = [(next(folder.glob("left/*")), "right")]
    assert len(next(iter(ksc.evaluate(model, wrong).page().galleries.values()))) == 1


def test_each_movement_is_one_event_and_its_clip_can_be_trained_on(model, tmp_path):
    places = np.concatenate([[4] * 15, STEADY[::2], [44] * 20, STEADY[::-2], [4] * 15])
    video = write_video(tmp_path / "long.mkv", sliding_square(places))
    events = ksc.scan(model, video, clips=tmp_path / "found")
    assert [event.label for event in events] == ["right", "left"]
    np.testing.assert_allclose(
        [(e.start, e.end) for e in events], [(1.5, 2.6), (4.6, 5.7)], atol=0.11
    )
    assert ksc.evaluate(model, tmp_path / "found").accuracy == 1
    assert len(list(ksc.window_scores(model, video))) == 2
