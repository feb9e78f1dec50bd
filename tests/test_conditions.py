"""What training makes of sounds that are not clean clips of speech's band."""

import numpy as np
import pytest
from making import write_sound
from scipy import signal

import keras_signclf as ksc
from keras_signclf.core.example import Stretch
from keras_signclf.core.sampling import balanced_sample
from keras_signclf.kinds.sound.conditions import SoundConditions, without_highs
from keras_signclf.kinds.sound.sizing import sizes_for_encoders
from keras_signclf.kinds.sound.synthetic import synthetic_sound
from keras_signclf.models.parts import Parts
from keras_signclf.sources.finding import find_examples
from keras_signclf.training.options import Options
from keras_signclf.training.task import Task


def call(random, rate, hertz, hum=100):
    """A fifth of a second of hum and hiss, with two faint sweeps down to about `hertz`."""
    time = np.arange(rate // 5) / rate
    clip = 0.3 * np.sin(2 * np.pi * hum * time) + random.normal(0, 0.002, len(time))
    sweep = signal.chirp(time[: rate // 100], 1.3 * hertz, 0.01, hertz * random.uniform(0.97, 1.03))
    for start in random.integers(len(time) - len(sweep), size=2):
        clip[start : start + len(sweep)] += 0.1 * sweep * np.hanning(len(sweep))
    return clip


def sizes(clips, labels, rate, **given):
    return sizes_for_encoders(find_examples((clips, labels), sampling_rate=rate), given)


@pytest.mark.parametrize(("rate", "pitches"), [(256000, (25000, 50000)), (44100, (10000, 15000))])
def test_high_calls_are_slowed_down_even_if_a_hum_gives_their_class_away(random, rate, pitches):
    labels = np.arange(16) % 2
    clips = [call(random, rate, pitches[label], (100, 900)[label]) for label in labels]
    found = sizes(clips, labels, rate)
    assert (found["sampling_rate"], found["slowdown"]) == (rate, rate / 16000)


def test_audible_calls_and_bangs_are_not(random):
    labels = np.arange(16) % 2
    calls = [call(random, 96000, (2000, 4000)[label]) for label in labels]
    decays = [np.exp(-np.arange(48000) / (1000, 4000)[label]) for label in labels]
    bangs = [random.normal(0, 0.2, 48000) * (decay + 1e-3) for decay in decays]
    for clips in (calls, bangs):
        assert sizes(clips, labels, 96000).keys() == {"sampling_rate", "duration"}


@pytest.mark.slow
def test_bats_are_told_apart_by_default(random):
    labels = np.arange(48) % 2
    clips = [call(random, 256000, (25000, 50000)[label]) for label in labels]
    model = ksc.train((clips[:32], labels[:32]), sampling_rate=256000, validation=0, epochs=40)
    assert ksc.evaluate(model, (clips[32:], labels[32:])).accuracy >= 0.9


def test_a_slowed_input_has_the_limit_of_any_other():
    with pytest.raises(ksc.InputError, match=r"Set `duration` to 1\.87 or less"):
        ksc.models.audio_resnet(sampling_rate=256000, duration=5)


def test_inspect_suggests_no_rate_that_some_files_lack(random, tmp_path):
    for number, rate in enumerate((22050, 96000) * 3):
        write_sound(tmp_path / f"{number % 3}/{number}.wav", random.normal(0, 0.1, rate), rate)
    assert ksc.inspect(tmp_path).suggested_rate == 22050


def test_the_window_leaves_out_the_pauses_of_padded_clips(random):
    clips = [np.pad(synthetic_sound("chirp", random), 24000) for _ in range(8)]
    assert sizes(clips, [0, 1] * 4, 16000)["duration"] == 1


def test_all_of_a_long_background_is_used_and_mixed_under_the_classes(random, tmp_path):
    for number in range(8):
        write_sound(tmp_path / f"knock/{number}.wav", synthetic_sound("knock", random))
    whistle = 0.1 * np.sin(2 * np.pi * 3000 * np.arange(16000 * 30) / 16000)
    write_sound(tmp_path / "_background_noise_/room.wav", whistle)
    learner = Task(tmp_path, 0, Options(), "auto").learner("audio_resnet")
    data = learner.features.data
    windows = [e.source for e in data.examples if isinstance(e.source, Stretch)]
    assert data.input.duration == 0.5
    assert [window.start for window in windows] == pytest.approx(np.arange(0, 30, 0.5))

    def num_whistling(backgrounds):
        conditions = SoundConditions(16000, 8000, [data.arrays[-1]], backgrounds)
        spectra = [abs(np.fft.rfft(conditions.varied(data.arrays[-1], random))) for _ in range(40)]
        return sum(spectrum[1500] > 5 * spectrum[1400:1490].mean() for spectrum in spectra)

    assert num_whistling([]) < 3 < 10 < num_whistling([data.arrays[0]])

    model = ksc.train(tmp_path, model="audio_resnet", epochs=2)
    assert model.results.validation.confusion[0].sum() == 12
    assert ksc.evaluate(model, tmp_path).num_examples == 68
    assert Parts(model).description.event_shapes.keys() == {"knock"}


def test_without_highs_is_a_low_pass(random):
    hertz, power = signal.welch(without_highs(random.normal(size=16000), 0.5), 16000)
    assert power[hertz > 4300].max() < 1e-5 * power[(hertz > 100) & (hertz < 3600)].min()


def test_a_balanced_sample_gives_a_rare_class_room():
    labels = np.repeat([0, 1, 2], [100, 3, 100])
    sample = balanced_sample(np.arange(203), labels, 23)
    assert np.bincount(labels[sample]).tolist() == [10, 3, 10]
    assert sample[:10].tolist() == list(range(0, 100, 10))
