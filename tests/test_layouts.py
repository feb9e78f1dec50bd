"""Folders and tables as people really have them."""

import itertools
import os
import re
import shlex
import unicodedata
import zipfile

import numpy as np
import pytest
from making import tone, write_container, write_picture

import keras_signclf as ksc
from keras_signclf.core.example import classes_of
from keras_signclf.kinds.picture.input import ImageInput
from keras_signclf.sources.decoding import decode
from keras_signclf.sources.finding import find_examples
from keras_signclf.sources.splits import find_training_examples, split


def make(root, *names):
    for name in names:
        write_picture(root / name)
    return root


def trained_on(data, **options):
    examples, _ = find_training_examples(data, None, **options)
    return [(example.source.stem, example.label) for example in examples]


@pytest.mark.parametrize(
    "names",
    [
        "0/a 1/b test/0/held",
        "0/a 1/b Testing_set/1/held",
        "words_train/0/a words_train/1/b words_test/0/held",
        "WordsTrain/0/a WordsTrain/1/b WordsTest/0/held",
        "trainset/0/a trainset/1/b evalset/0/held",
        "outer/train/0/a outer/train/1/b outer/test/0/held",
        "train/train/0/a train/train/1/b test/test/0/held",
        "0/train/a 0/test/held 1/train/b",
        "0/a 0/test/held 1/b",
    ],
)
def test_test_files_are_held_out(tmp_path, names):
    make(tmp_path, *(f"{name}.png" for name in names.split()))
    assert trained_on(tmp_path) == [("a", "0"), ("b", "1")]


@pytest.mark.parametrize("folder", ["", "recordings/", "train/"])
def test_a_pattern_does_not_reach_into_the_test_folder(tmp_path, folder):
    make(tmp_path, f"{folder}0_a.png", f"{folder}1_b.png", "test/0_held.png")
    assert trained_on(tmp_path, labels=r"^\d") == [("0_a", "0"), ("1_b", "1")]


def test_a_test_folder_that_could_be_a_class_is_refused(tmp_path):
    make(tmp_path, "0/a.png", "1/b.png", "test/c.png")
    with pytest.raises(ksc.InputError, match='"test" could be a class or hold test files'):
        find_examples(tmp_path)
    assert len(find_examples(tmp_path, known_classes=("0", "1", "test"))) == 3


@pytest.mark.parametrize(
    "names", ["valid invalid", "freight_train car", "test_tone hum", "contest rest"]
)
def test_classes_that_only_sound_like_a_split(tmp_path, names):
    make(tmp_path, *(f"{name}/a.png" for name in names.split()))
    assert sorted(label for _, label in trained_on(tmp_path)) == sorted(names.split())


def test_a_split_column(tmp_path):
    rows = "path,label,Split\na.png,x,train\nb.png,y,Training\nc.png,x,val\nd.png,y,TEST\n"
    (path := tmp_path / "data.csv").write_text(rows)
    examples, fraction = find_training_examples(path, None)
    assert ([e.part for e in examples], fraction) == (["train", "train", "validation"], 0)
    path.write_text(rows.replace("TEST", "2"))
    with pytest.raises(ksc.InputError, match='line 5, has the split "2"'):
        find_examples(path)


@pytest.mark.parametrize(
    ("people", "classes"),
    [
        ("signer01 signer02", "hello thanks"),
        ("P1 P2 P3", "1 2"),
        ("Anna Bob", "fist five"),
        ("xq zr", "0 1 2"),
        ("xq zr", "A B"),
        ("indoor outdoor", "cat dog"),
    ],
)
@pytest.mark.parametrize("order", ["{person}/{label}", "{label}/{person}"])
def test_people_and_classes_are_told_apart_in_either_order(tmp_path, people, classes, order):
    pairs = {(label, person) for person in people.split() for label in classes.split()}
    make(
        tmp_path, *(order.format(label=label, person=person) + "/a.png" for label, person in pairs)
    )
    assert {(example.label, example.group) for example in find_examples(tmp_path)} == pairs


def test_levels_that_cannot_be_told_apart_are_refused_with_options_that_work(tmp_path):
    make(
        tmp_path, *(f"{outer}/{inner}/a.png" for outer in ("xq", "zr") for inner in ("up", "down"))
    )
    with pytest.raises(ksc.InputError, match="outer folders") as refusal:
        find_examples(tmp_path)
    outer, inner = re.findall("--groups '(.*?)'", str(refusal.value))
    assert classes_of(find_examples(tmp_path, groups=outer)) == ("down", "up")
    assert classes_of(find_examples(tmp_path, groups=inner)) == ("xq", "zr")
    assert classes_of(find_examples(tmp_path, known_classes=("up", "down"))) == ("down", "up")


def test_a_stray_file_does_not_turn_people_into_classes(tmp_path):
    names = (
        f"signer{n}/{label}/{i}.png" for n in (1, 2) for label in ("hi", "bye") for i in range(3)
    )
    examples = find_examples(make(tmp_path, "signer1/portrait.png", *names))
    assert (classes_of(examples), len(examples)) == (("bye", "hi"), 12)


@pytest.mark.parametrize("apart", [False, True])
def test_inferred_groups_do_not_overrule_the_users_own_split(tmp_path, apart):
    names = itertools.product(("train", "val"), ("signer1", "signer2"), ("hi", "bye"), ["a.png"])
    make(tmp_path, *map("/".join, names))
    data = (tmp_path / "train", tmp_path / "val") if apart else (tmp_path, None)
    examples, _ = find_training_examples(*data)
    assert len(split(decode(examples, ImageInput(8, 8)), 0, 0).validation) == 4


def test_subfolders_that_do_not_recur_only_sort_a_class(tmp_path):
    make(tmp_path, "cat/tom/a.png", "cat/felix/a.png", "dog/rex/a.png", "dog/max/a.png")
    assert {(e.label, e.group) for e in find_examples(tmp_path)} == {("cat", None), ("dog", None)}


@pytest.mark.parametrize(
    "template", ["{label}_{n}.png", "{label}.{n}.png", "{label}-{n}.png", "img{n}_{label}.png"]
)
def test_the_suggested_pattern_has_been_tried(tmp_path, template):
    make(tmp_path, *(template.format(label=("cat", "dog")[n % 2], n=n) for n in range(6)))
    with pytest.raises(ksc.InputError, match="gives the classes cat, dog") as refusal:
        find_examples(tmp_path)
    words = shlex.split(str(refusal.value).partition("--labels ")[2])
    assert classes_of(find_examples(tmp_path, labels=words[0])) == ("cat", "dog")


def test_no_pattern_is_suggested_where_none_works(tmp_path):
    with pytest.raises(ksc.InputError, match="list them in a CSV"):
        find_examples(make(tmp_path, "IMG_1.png", "IMG_2.png", "IMG_3.png", "IMG_4.png"))


@pytest.mark.parametrize("given", ["labels.csv", "."])
def test_a_kaggle_table(tmp_path, given):
    make(tmp_path, "train/0a1b.jpg", "train/17.jpg", "test/17.jpg")
    (tmp_path / "labels.csv").write_text("id,breed\n0a1b,pug\n17,collie\n")
    (tmp_path / "sample_submission.csv").write_text("id,breed\n17,pug\n")
    found = [(example.source, example.label) for example in find_examples(tmp_path / given)]
    assert found == [(tmp_path / "train/0a1b.jpg", "pug"), (tmp_path / "train/17.jpg", "collie")]


def test_an_id_that_fits_two_files_is_refused(tmp_path):
    (make(tmp_path, "a/1.jpg", "b/1.png") / "labels.csv").write_text("id,breed\n1,pug\n")
    with pytest.raises(ksc.InputError, match='"1" could be'):
        find_examples(tmp_path / "labels.csv")


@pytest.mark.parametrize(("typed", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_in_either_form(tmp_path, typed, stored):
    file = write_picture(tmp_path / unicodedata.normalize(stored, "é/손.png"))
    name = unicodedata.normalize(typed, "é/손.png")
    (tmp_path / "data.csv").write_text(f"path,label\n{name},a\n", encoding="utf-8")
    for data in (tmp_path / "data.csv", [(tmp_path / name, "a")]):
        assert os.path.samefile(find_examples(data)[0].source, file)


def test_inspect_never_says_to_delete_a_file_that_is_listed_twice(tmp_path):
    file = write_picture(tmp_path / "a.png")
    (finding, *_) = ksc.inspect([(file, "x"), (file, "y")]).findings
    assert finding.kind == "repeated rows"
    assert "delete" not in finding.advice.lower()


def test_a_zip_of_class_folders_is_read_like_the_folders(sound, tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "new.zip", "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("__MACOSX/new/beep/._synthetic_0.wav", b"clutter")
        for path in sound.new.glob("*/*"):
            files.write(path, f"new/{path.relative_to(sound.new)}")
    packed, plain = (ksc.evaluate(sound.model, data) for data in (archive, sound.new))
    np.testing.assert_array_equal(packed.probabilities, plain.probabilities)
    assert ksc.predict(sound.model, archive)[0].path == f"{archive}/new/beep/synthetic_0.wav"
    assert ksc.train(archive, model="audio_resnet", epochs=1).results.num_examples == 15
    archive.write_bytes(archive.read_bytes()[:-100])
    with pytest.raises(ksc.InputError, match=r"new\.zip is not a whole zip"):
        ksc.inspect(archive)


def test_a_zip_from_macos_keeps_its_accents(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "data.zip", "w") as files:
        files.write(write_picture(tmp_path / "a.png"), "caf??/a.png")
    archive.write_bytes(archive.read_bytes().replace(b"caf??", "café".encode()))
    assert ksc.inspect(archive).classes == {"café": 1}


def test_phone_recordings_in_folders_are_read(tmp_path):
    for name in ("a/1.mov", "a/2.3gp", "b/3.MOV"):
        write_container(tmp_path / name, tone(), 16000, "aac")
    assert ksc.inspect(tmp_path).classes == {"a": 2, "b": 1}


@pytest.mark.parametrize(("row", "count"), [([0, 0, 0], 0), ([1, 0, 1], 2), ([np.nan] * 3, 0)])
def test_a_one_hot_row_needs_exactly_one_label(row, count):
    with pytest.raises(ksc.InputError, match=f"Row 1 of the one-hot labels marks {count} classes"):
        find_examples((np.ones((3, 8, 8, 3)), [[0.9, 0.05, 0.05], row, [0, 1, 0]]))
