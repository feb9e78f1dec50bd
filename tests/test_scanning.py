import json
import signal as signals
import struct
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
from making import signclf, tone, write_sound
from scipy import signal

import keras_signclf as ksc
from keras_signclf.detection.activity import stretches
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound

RATE = 16000


def hiss(random, seconds, level=0.05):
    return random.normal(0, level, int(RATE * seconds)).astype("f")


def recording(random, noise=0.005):
    """Nine sounds, each within the half second from 1.3 * its number."""
    samples, names = hiss(random, 11.2, noise), SOUND_CLASSES * 3
    for number, name in enumerate(names):
        clip = synthetic_sound(name, random)
        samples[round(1.3 * number * RATE) :][: len(clip)] += 0.7 * clip / np.abs(clip).max()
    return samples, list(names)


@pytest.mark.parametrize("noise", [0, 0.005])
def test_one_sound_gives_one_event(sound, random, noise):
    samples, names = recording(random, noise)
    events = ksc.scan(sound.model, samples)
    assert [event.label for event in events] == names
    for number, event in enumerate(events):
        assert 1.3 * number - 0.1 <= event.start < event.end <= 1.3 * number + 0.6


def test_silence_hiss_and_hum_give_no_event(sound, random):
    hum = sum(tone(50 * n, seconds=12) / n for n in (1, 2, 3)) / 3
    rumble = signal.lfilter([0.05], [1, -0.98], hiss(random, 12, 0.3))
    for samples in (0 * hum, hiss(random, 12), hum, rumble, hum + hiss(random, 12, 0.002)):
        switched_on_and_off = np.pad(samples[: 3 * RATE], 4 * RATE)
        for case in (samples, np.pad(samples, (3 * RATE, 0)), switched_on_and_off):
            assert ksc.scan(sound.model, case, threshold=0) == []


@pytest.fixture(scope="module")
def with_noise_class():
    random = np.random.default_rng(0)
    clips = [hiss(random, 1) for _ in range(16)]
    clips += [np.pad(synthetic_sound("chirp", random), 4000) for _ in range(16)]
    labels = ["rain"] * 16 + ["chirp"] * 16
    return ksc.train(
        (clips, labels), model="audio_resnet", sampling_rate=RATE, batch_size=8, epochs=40
    )


def test_a_class_that_is_steady_noise_is_one_long_event(with_noise_class, random):
    (event,) = ksc.scan(with_noise_class, np.pad(hiss(random, 30), 3 * RATE))
    assert (event.label, event.start, event.end) == (
        "rain",
        pytest.approx(3, abs=1),
        pytest.approx(33, abs=1),
    )
    assert ksc.scan(with_noise_class, tone(100, seconds=9)) == []


def test_the_background_class_is_never_reported(with_noise_class, random):
    samples = hiss(random, 9, 0.004)
    samples[4 * RATE :][:8000] += synthetic_sound("chirp", random)
    events = ksc.scan(with_noise_class, samples, background="rain")
    assert [event.label for event in events] == ["chirp"]


def test_block_sizes_do_not_matter(random):
    samples = recording(random)[0]
    whole, pieces = (
        [(s.start, len(s.samples)) for s in stretches(blocks, RATE, 8000)]
        for blocks in ([samples], np.array_split(samples, 173))
    )
    assert whole == pieces


def test_memory_does_not_grow_with_length(random):
    samples = recording(random)[0]

    def peak(repeats):
        tracemalloc.start()
        assert sum(s.stands_out for s in stretches([samples] * repeats, RATE, 8000)) == 9 * repeats
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(20) < 1.2 * peak(3)


def test_the_command_reads_files_and_pipes_in_every_style(exports, tmp_path, random):
    samples, names = recording(random)
    stereo = np.tile(signal.resample_poly(samples, 3, 1)[:, None], 2)
    path, model = write_sound(tmp_path / "night.wav", stereo, 48000), exports[".tflite"]
    with path.open("rb") as pipe:
        lines = signclf("scan", model, "-", "--json", stdin=pipe).stdout.splitlines()
    events = list(map(json.loads, lines))
    assert [event["label"] for event in events] == names
    for style, separator, skip in (("--csv", ",", 1), ("--audacity", "\t", 0)):
        rows = [
            row.split(separator) for row in signclf("scan", model, path, style).stdout.splitlines()
        ]
        assert [(float(r[0]), r[2]) for r in rows[skip:]] == [
            (e["start"], e["label"]) for e in events
        ]


def test_a_picture_model_is_refused(picture):
    with pytest.raises(ksc.InputError, match="sound model"):
        ksc.scan(picture.model, np.zeros(100))


def test_every_event_after_a_stale_header_is_found(sound, random, tmp_path):
    samples, names = recording(random)
    content = bytearray(write_sound(path := tmp_path / "night.wav", samples).read_bytes())
    content[4:8], content[40:44] = struct.pack("<I", 36 + 64000), struct.pack("<I", 64000)
    path.write_bytes(content)
    assert [event.label for event in ksc.scan(sound.model, path)] == names


@pytest.mark.parametrize("seconds_sent", [0, 11])
def test_ctrl_c_ends_a_scan_of_a_stalled_pipe(exports, tmp_path, random, seconds_sent):
    content = write_sound(tmp_path / "night.wav", recording(random)[0]).read_bytes()
    command = [sys.executable, "-m", "keras_signclf", "scan", exports[".tflite"], "-"]
    with subprocess.Popen(
        command,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        preexec_fn=lambda: signals.signal(signals.SIGINT, signals.SIG_DFL),
    ) as process:
        process.stdin.write(content[: 2 * RATE * seconds_sent])
        process.stdin.flush()
        assert b"confidence" in process.stdout.readline()
        assert not seconds_sent or b"beep" in process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signals.SIGINT)
        assert process.wait(timeout=30) == 130
        assert process.stderr.read() == b"Interrupted.\n"
