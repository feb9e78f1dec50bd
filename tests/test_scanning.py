import contextlib
import io
import itertools
import json
import select
import signal as signals
import struct
import subprocess
import sys
import time
import tracemalloc
import types

import numpy as np
import pandas as pd
import pytest
from making import signclf, tone, write_sound
from scipy import signal

import keras_signclf as ksc
from keras_signclf.detection.clips import samples_as_file, save_clip
from keras_signclf.detection.locating import Levels
from keras_signclf.detection.windows import Window, sliding_windows
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from keras_signclf.models.parts import Parts
from keras_signclf.reports.event import Event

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
            assert ksc.scan(sound.model, case) == []


@pytest.mark.parametrize("hertz", [50, 60])
@pytest.mark.parametrize("phase", [0, 40, 80, 120])
def test_mains_hum_is_a_drone_and_a_short_buzz_is_not(hertz, phase, random):
    hum = sum(tone(hertz * n, seconds=2) / n for n in (1, 2, 3)) / 3 + hiss(random, 2, 0.002)
    drone = np.pad(hum[phase:][:18_000], (RATE, 0))
    for num_frames in (18, 19):
        start, end = 24_000, 24_000 + 160 * num_frames
        buzz = np.pad(drone[start:end], (start, len(drone) - end))
        for samples, is_drone in ((drone, True), (buzz, False)):
            levels = Levels(Window(len(samples) - RATE, len(samples), samples), RATE)
            assert levels.is_part_of_a_drone(start, end, dip=4) == is_drone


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


@pytest.mark.parametrize("total", [1, 99, 100, 125, 126, 150, 151, 1000, 1013])
def test_windows_cover_the_stream_whatever_its_blocks(total):
    samples = np.arange(total, dtype="f")
    for blocks in ([samples], np.array_split(samples, 17)):
        windows = list(sliding_windows(blocks, 100, 25, 200))
        starts = [0] if total <= 125 else [*range(0, total - 100, 25), total - 100]
        assert [window.start for window in windows] == starts
        assert (windows[-1].end, windows[-1].is_last) == (total, True)
        for window in windows:
            assert window.samples.tolist() == list(range(window.start, window.end))
            assert window.with_past[0] == max(0, window.start - 200)


def test_memory_does_not_grow_with_length(exports, random, tmp_path):
    samples, model = recording(random)[0], ksc.load(exports[".tflite"])

    def peak(repeats):
        path = write_sound(tmp_path / "night.wav", np.tile(samples, repeats))
        tracemalloc.start()
        assert sum(1 for _ in ksc.iter_scan(model, path)) == 9 * repeats
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(20) < 1.2 * peak(3)


def test_a_file_of_one_clip_gets_the_answer_of_predict(sound, random, tmp_path):
    paths = [*sorted(sound.new.glob("*/*")), write_sound(tmp_path / "hiss.wav", hiss(random, 0.5))]
    found = {event.path: event.label for event in ksc.scan(sound.model, paths)}
    answers = {answer.path: answer.label for answer in ksc.predict(sound.model, paths)}
    assert found == {path: label for path, label in answers.items() if label}
    assert len(found) >= 16


def test_a_model_from_plain_fit_scans(sounds, random):
    dataset = ksc.data.audio_dataset(
        sounds, sampling_rate=RATE, duration=0.5, batch_size=16, augment=True
    )
    model = ksc.models.audio_resnet(dataset.class_names, duration=0.5)
    model.fit(dataset, epochs=30, verbose=0, shuffle=False)
    samples, names = recording(random)
    assert [event.label for event in ksc.scan(model, samples)] == names
    for steady in (hiss(random, 9), np.pad(hiss(random, 4), 3 * RATE)):
        assert ksc.scan(model, steady) == []


def test_many_recordings_are_scanned_past_a_bad_one(exports, random, tmp_path):
    samples, names = recording(random)
    paths = [write_sound(tmp_path / name, samples) for name in ("a.wav", "c.wav")]
    (tmp_path / "b.wav").write_text("not a sound")
    with pytest.warns(UserWarning, match="b.wav"):
        events = ksc.scan(exports[".tflite"], tmp_path)
    assert [(e.path, e.label) for e in events] == [(str(p), n) for p in paths for n in names]
    done = signclf("scan", exports[".tflite"], tmp_path, "--raven", check=False)
    assert (done.returncode, "b.wav" in done.stderr) == (1, True)
    table = pd.read_csv(io.StringIO(done.stdout), sep="\t")
    assert table["File Offset (s)"].tolist() == [event.start for event in events]
    elapsed = table["Begin Time (s)"] - table["File Offset (s)"]
    assert elapsed.tolist() == pytest.approx([0] * 9 + [11.2] * 9, abs=1e-3)


def test_clips_and_raven_tables_can_be_trained_on(exports, random, tmp_path):
    samples, names = recording(random)
    path, clips = write_sound(tmp_path / "night.wav", samples), tmp_path / "clips"
    for _ in range(2):
        table = signclf("scan", exports[".tflite"], path, "--raven", "--clips", clips).stdout
    assert ksc.inspect(clips).classes == dict.fromkeys(SOUND_CLASSES, 3)
    assert ksc.evaluate(exports[".tflite"], clips).accuracy == 1
    (tmp_path / "night.Table.1.selections.txt").write_text(table)
    assert ksc.evaluate(exports[".tflite"], path).total.hits == len(names)


def test_a_class_name_cannot_lead_a_clip_out_of_its_folder(tmp_path):
    for level in (0.1, 0.2):
        clip = samples_as_file(np.full(9, level), RATE)
        save_clip(tmp_path / "clips", Event(1, 2, "../up", 1, "a.wav"), *clip)
    assert len(list(tmp_path.glob("clips/*/*.wav"))) == len(list(tmp_path.rglob("*.wav"))) == 2


def test_each_windows_scores(exports, random, tmp_path):
    path = write_sound(tmp_path / "night.wav", recording(random)[0])
    table = pd.read_csv(io.StringIO(signclf("scan", exports[".tflite"], path, "--scores").stdout))
    assert list(table) == ["path", "start", "end", "confidence", *SOUND_CLASSES]
    assert np.diff(table.start)[:-1] == pytest.approx(0.125)
    assert table[list(SOUND_CLASSES)].sum(axis=1).tolist() == pytest.approx([1] * 87, abs=1e-3)
    assert table.confidence[0] > 0.9 > 0.1 > table.confidence[5]


def test_naming_a_background_does_not_unhide_silence(sound):
    parts = Parts(model := ksc.load(sound.path))
    parts.describe(class_names=("silence", "chirp", "knock"))
    events = ksc.scan(model, recording(np.random.default_rng(0))[0], background="knock")
    assert [event.label for event in events] == ["chirp"] * 3


def test_raw_samples_on_standard_input_are_answered_within_half_a_second(exports, random):
    samples, names = recording(random)
    content = (signal.resample_poly(samples, 3, 1) * 32767).astype("<i2").tobytes()
    command = [sys.executable, "-m", "keras_signclf", "scan", exports[".tflite"], "-", "--json"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([*command, "--sampling-rate", "48000"], **pipes) as process:
        sent = 0
        for event, name in zip(ksc.scan(exports[".tflite"], samples), names, strict=True):
            # Nothing later is sent, so a scan that needed more would never answer.
            until = 2 * round(48000 * (event.end + 0.45))
            process.stdin.write(content[sent:until])
            process.stdin.flush()
            sent = until
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["label"] == name
        process.stdin.close()


def test_the_microphone(exports, random, monkeypatch):
    samples, names = recording(random)

    @contextlib.contextmanager
    def input_stream(samplerate, blocksize, *, channels, dtype, callback):
        recorded = signal.resample_poly(samples, samplerate, RATE).astype(dtype)[:, None]
        for start in range(0, len(recorded), blocksize):
            callback(recorded[start : start + blocksize], blocksize, None, None)
        yield

    device = types.SimpleNamespace(
        InputStream=input_stream,
        query_devices=lambda kind: {"default_samplerate": 44100.0},
        PortAudioError=OSError,
    )
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    events = list(itertools.islice(ksc.iter_scan(exports[".tflite"], "microphone"), 9))
    assert [(event.label, event.path) for event in events] == [(name, None) for name in names]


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


def test_a_picture_model_takes_no_sound(picture, sounds):
    with pytest.raises(ksc.InputError, match="it has no moving pictures"):
        ksc.scan(picture.model, next(sounds.glob("*/*")))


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
