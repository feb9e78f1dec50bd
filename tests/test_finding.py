import unicodedata

import h5py
import numpy as np
import pytest
from making import write_picture, write_sound

from keras_signclf import InputError
from keras_signclf.core.example import classes_of
from keras_signclf.sources.finding import find_examples, held_out_part
from keras_signclf.sources.splits import find_training_examples


def make(root, *names):
    for name in names:
        write_picture(root / name)
    return root


def listing(examples):
    return [(example.source.name, example.label) for example in examples]


def test_clutter_is_passed_over(tmp_path):
    make(tmp_path, "a/1.png", "a/deep/2.PNG", "b/3.png", "cover.png")
    make(tmp_path, "a/._1.png", ".cache/4.png", "__MACOSX/a/1.png")
    (tmp_path / "a/notes.txt").write_text("x")
    (tmp_path / "empty").mkdir()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert listing(find_examples(tmp_path)) == [("1.png", "a"), ("2.PNG", "a"), ("3.png", "b")]


def test_links_and_outer_folders_are_followed(tmp_path):
    make(tmp_path, "root/archive/a/1.png", "elsewhere/2.png")
    (tmp_path / "root/archive/b").symlink_to(tmp_path / "elsewhere")
    assert listing(find_examples(tmp_path / "root")) == [("1.png", "a"), ("2.png", "b")]


def test_class_names_are_in_natural_order_and_one_spelling(tmp_path):
    make(tmp_path, "10/a.png", "2/a.png", "1/a.png", unicodedata.normalize("NFD", "é손/a.png"))
    assert classes_of(find_examples(tmp_path)) == ("1", "2", "10", "é손")


def test_labels_and_groups_from_names(tmp_path):
    examples = find_examples(make(tmp_path, "3_x_0.png"), labels=r"^\d", groups="_([a-z])_")
    assert (examples[0].label, examples[0].group) == ("3", "x")
    with pytest.raises(InputError, match=r"does not match .*3_x_0\.png"):
        find_examples(tmp_path, labels="^[a-z]")


def test_a_split_root_keeps_its_test_part_for_evaluation(tmp_path):
    make(tmp_path, "train/a/1.png", "train/b/2.png", "val/a/3.png", "Test/a/4.png")
    examples, fraction = find_training_examples(tmp_path, None)
    assert ([e.part for e in examples], fraction) == (["train", "train", "validation"], 0)
    assert [e.part for e in find_training_examples(tmp_path, 0)[0]] == [None] * 3
    assert listing(held_out_part(find_examples(tmp_path), "")) == [("4.png", "a")]


def test_a_train_can_be_a_class(tmp_path):
    make(tmp_path, "train/1.png", "bus/2.png")
    assert classes_of(find_examples(tmp_path)) == ("bus", "train")


CLEAN = "path,label\nx/1.png,é\nx/2.png,b\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", ";").encode(),
        CLEAN.replace(",", "\t").encode(),
        CLEAN.replace(",", " , ").encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\n,\n\n").encode(),
        CLEAN.replace("\n", ",,\n").encode(),
        CLEAN.replace("/", "\\").encode(),
        CLEAN.replace("path,label", '"Path","LABEL"').encode(),
        f"My signs, 2026\n\n{CLEAN}".encode(),
        f"File, version 2\n{CLEAN}".encode(),
        "note;label;path\na,b;é;x/1.png\n;b;x/2.png".encode(),
    ],
)
def test_a_csv_as_spreadsheets_save_it(tmp_path, content):
    (path := tmp_path / "data.csv").write_bytes(content)
    found = [(example.source, example.label) for example in find_examples(path)]
    assert found == [(tmp_path / "x/1.png", "é"), (tmp_path / "x/2.png", "b")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("what,where,when\n1.png,a,b", "no header"),
        ("path,label\n1.png,a\n2.png,", "line 3, has no label"),
        ("path,label\n1.png,a,b", "line 2, has more cells"),
        ("path,label\n1.png,Dog\n2.png,dog", "differ only in case"),
        ("path,label,label\n1.png,a,b", "two columns"),
        ('path,label\n1.png,"a\n2.png,b', "quotes"),
        ("path,label\n", "no examples"),
    ],
)
def test_an_ambiguous_csv_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "data.csv").write_text(text)
    with pytest.raises(InputError, match=f"data.csv.*{cause}"):
        find_examples(path)


def test_hdf5_arrays_and_pairs_agree(tmp_path, random):
    x, y = random.integers(256, size=(2, 8, 8, 3), dtype="uint8"), np.array([5, 1])
    with h5py.File(tmp_path / "signs.h5", "w") as file:
        file.update({"train_set_x": x, "train_set_y": y, "list_classes": np.arange(6)})
    for data in (tmp_path / "signs.h5", (x, y), (x, np.eye(6)[y]), zip(x, y, strict=True)):
        examples = find_examples(data)
        assert [example.label for example in examples] == ["5", "1"]
        np.testing.assert_array_equal([example.source.value for example in examples], x)
    for data in ([("1.png", "a"), ("2.png", "b")], (["1.png", "2.png"], ["a", "b"])):
        assert listing(find_examples(data)) == [("1.png", "a"), ("2.png", "b")]


def test_an_even_mix_of_kinds_is_refused(tmp_path):
    write_sound(make(tmp_path, "a/1.png") / "b/2.wav")
    with pytest.raises(InputError, match="1 picture and 1 sound"):
        find_examples(tmp_path)
