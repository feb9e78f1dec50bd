"""Annotated recordings: reading them, training on them, and scoring events against them."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile
from making import signclf, write_sound

import keras_signclf as ksc
from keras_signclf.core.example import Annotation, Recording, Stretch
from keras_signclf.kinds.sound.files import read_stretches
from keras_signclf.kinds.sound.synthetic import SOUND_CLASSES, synthetic_sound
from keras_signclf.reports.event import Event
from keras_signclf.reports.matching import Counts, match_events
from keras_signclf.sources.annotations import recordings_of
from keras_signclf.sources.finding import find_examples

RATE = 16000
EVENTS = (Annotation(1, 2.5, "owl"), Annotation(2, 3, "Müller's frog"))
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tAnnotation\n"


def annotations(data):
    (recording,) = recordings_of(find_examples(data))
    return recording.annotations


@pytest.fixture
def night(tmp_path, random):
    return write_sound(tmp_path / "night.wav", random.normal(0, 0.1, 5 * RATE))


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("night.txt", "1.000000\t2.500000\towl\n2\t3\tMüller's frog\n", "utf-8"),
        ("night.txt", "2\t3\tMüller's frog\r\n\\\t100\t900\r\n1,0\t2,5\towl\r\n\r\n", "utf-8-sig"),
        ("Night_labels.TXT", "1 2.5 owl\n2  3 Müller's frog", "utf-16"),
        ("night.wav.txt", "1\t2.5\towl \n2\t3\tMüller's frog\n", "cp1252"),
        (
            "night.Table.1.selections.txt",
            RAVEN + "1\tWaveform 1\t1\t1\t2.5\t0\towl\n1\tSpectrogram 1\t1\t1\t2.5\t0\towl\n"
            "2\tSpectrogram 1\t1\t2\t3\t0\tMüller's frog\n",
            "utf-8",
        ),
    ],
)
def test_label_files_as_people_save_them(night, name, text, encoding):
    (night.parent / name).write_bytes(text.encode(encoding))
    assert annotations(night.parent) == annotations(night) == EVENTS


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("start,end", "1,2.5", "2,3"),
        ("onset,offset", "1,2.5", "2,3"),
        ("offset,duration", "1,1.5", "2,1"),
        ("start_ms,End (ms)", "1000,2500", "2000,3000"),
        ("Start Time,Stop Time", "0:01,0:00:02.5", "0:02,0:03"),
    ],
)
def test_tables_with_times(night, monkeypatch, header, first, second):
    table = night.parent / "events.csv"
    rows = f"night.wav,{first},owl\nnight.wav,{second},Müller's frog\n"
    table.write_text(f"file,{header},label\n{rows}", "utf-8")
    monkeypatch.chdir(night.parent)
    assert annotations(table) == annotations(pd.read_csv(table)) == EVENTS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("4\t5.5\towl", "runs to 5.5 s, but .*night.wav ends at 5.00 s"),
        ("3\t2\towl", "ends before it starts"),
        ("3\t3\towl", "marks a point"),
        ("3\tsoon\towl", 'has the end "soon"'),
        ("nan\t4\towl", 'has the start "nan"'),
        ("3\t4\t", "has no label"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(night, row, message):
    night.with_suffix(".txt").write_text(f"1\t2\towl\n\n{row}\n")
    with pytest.raises(ksc.InputError, match=f"night.txt, line 3, {message}"):
        find_examples(night.parent)


def test_unannotated_time_is_background_and_a_recording_is_a_group(night, capsys):
    for name, text in {"a": "1\t2.5\towl\n2\t3\towl", "b": "0\t1\towl", "c": "", "d": None}.items():
        (path := night.with_stem(name)).write_bytes(night.read_bytes())
        if text is not None:
            path.with_suffix(".txt").write_text(text)
    night.unlink()
    found = [
        (e.group[-5], e.source.start, e.source.end, e.label[0]) for e in find_examples(night.parent)
    ]
    assert found == [
        *[("a", 0, 1, "b"), ("a", 1, 2.5, "o"), ("a", 2, 3, "o"), ("a", 3, 5, "b")],
        *[("b", 0, 1, "o"), ("b", 1, 5, "b"), ("c", 0, 5, "b")],
    ]
    assert "Left out 1 recording with no label file" in capsys.readouterr().err


def test_transcripts_beside_clips_are_no_annotations(tmp_path):
    for name in ("yes/a", "no/b"):
        write_sound(tmp_path / f"{name}.wav", np.ones(99) / 9).with_suffix(".txt").write_text("Hi")
    assert [example.label for example in find_examples(tmp_path)] == ["no", "yes"]


def test_stretches_are_those_samples_of_the_file(tmp_path, random):
    path = write_sound(tmp_path / "long.wav", random.normal(0, 0.1, 45 * RATE))
    whole, recording = soundfile.read(path, dtype="float32")[0], Recording(path, 45, "")
    spans = [(0, 1), (0.5, 22), (0.75, 1), (9.5, 10.5), (41, 41.25), (44.5, 45)]
    clips = read_stretches([Stretch(recording, *span) for span in spans])
    for (start, end), clip in zip(spans, clips, strict=True):
        np.testing.assert_array_equal(clip.samples, whole[int(start * RATE) : int(end * RATE)])


def test_each_annotation_is_found_at_most_once():
    truth = [Annotation(0, 1, "a"), Annotation(2, 3, "a"), Annotation(4, 5, "b")]
    recording = Recording("night.wav", 9, "", tuple(truth))
    spans = [(0, 0.4, "a"), (0.6, 1, "a"), (4, 5, "a")]
    matching = match_events([recording], {recording: [Event(*s, 1) for s in spans]}, "ab")
    assert (matching.counts(), matching.counts("b")) == (Counts(1, 2, 2), Counts(0, 1, 0))
    assert matching.counts().f1 == pytest.approx(1 / 3)


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    root, random = tmp_path_factory.mktemp("annotated"), np.random.default_rng(0)
    for number, part in enumerate(["train"] * 5 + ["test"] * 2):
        samples, rows = random.normal(0, 0.01, 13 * RATE), []
        for slot, name in enumerate(random.permutation(SOUND_CLASSES * 4)):
            clip = synthetic_sound(name, random)
            samples[slot * RATE + 4000 :][:8000] += clip
            loud = slot + 0.25 + np.flatnonzero(abs(clip) > 0.15 * abs(clip).max()) / RATE
            rows.append(f"{loud[0]}\t{loud[-1]}\t{name}\n")
        path = write_sound(root / part / f"{number}.wav", samples)
        path.with_suffix(".txt").write_text("".join(rows))
    return root


def test_from_annotations_to_scored_events(annotated, tmp_path):
    assert ksc.inspect(annotated / "train").classes["chirp"] == 20
    model = ksc.train(annotated, model="audio_resnet", epochs=30, output=tmp_path / "m.keras")
    assert len(model.results.validation.group_accuracy) == 1
    scores = ksc.evaluate(model, annotated, report=tmp_path / "report.html")
    assert (scores.total.hits + scores.total.misses, scores.num_seen) == (24, 0)
    assert scores.total.f1 > 0.85
    assert scores.false_alarms_per_hour == pytest.approx(scores.total.false_alarms * 3600 / 26)
    printed = signclf("evaluate", tmp_path / "m.keras", annotated / "train", "--json").stdout
    assert json.loads(printed)["num_seen"] == 4


def test_the_page_plays_false_alarms_and_misses(sound, annotated, tmp_path):
    path = tmp_path / "night.wav"
    path.write_bytes((annotated / "test/5.wav").read_bytes())
    path.with_suffix(".txt").write_text("12.4\t12.9\tbeep\n")
    ksc.evaluate(sound.model, path, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "false alarms (" in page and "Missed events (1 of 1)" in page and "<audio" in page


@pytest.mark.slow
def test_searches_and_folds_take_annotations(annotated):
    options = {"model": "audio_resnet", "epochs": 1}
    assert len(ksc.tune(annotated, max_trials=1, **options).results.trials) == 1
    folds = ksc.cross_validate(annotated, folds=2, **options).folds
    assert not folds[0].group_accuracy.keys() & folds[1].group_accuracy.keys()
