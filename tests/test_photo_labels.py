"""YOLO, Pascal VOC and Roboflow's tables, laid out as their tools write them."""

import shutil

import pytest
from making import write_picture

import keras_signclf as ksc
from keras_signclf.sources.finding import find_examples

BOX = "0.5 0.5 0.2 2e-1"


def write(root, files):
    for name, text in files.items():
        if text is None:
            write_picture(root / name)
        else:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8", newline="")
    return root


def found(data):
    return sorted((e.source.name, e.label, e.part) for e in find_examples(data))


def voc(*names):
    objects = "".join(
        f"<object><name>{n}</name><part><name>x</name></part></object>" for n in names
    )
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotation>{objects}</annotation>'


@pytest.mark.parametrize("layout", ["{part}/{half}", "{half}/{part}", "{part}"])
@pytest.mark.parametrize(
    "names",
    [
        {"data.yaml": "names: [no, on]"},
        {"data.yaml": "names:\n  0: no\n  1: on"},
        {"classes.txt": "\ufeffno\r\non\r\n"},
    ],
)
def test_yolo(tmp_path, layout, names):
    files = dict(names)
    for name, number, part in (("a", 0, "train"), ("b", 1, "train"), ("c", 1, "valid")):
        files[f"{layout.format(part=part, half='images')}/{name}.jpg"] = None
        files[f"{layout.format(part=part, half='labels')}/{name}.txt"] = f"{number} {BOX}\r\n" * 2
    write(root := tmp_path / "set", files)
    expected = [("a.jpg", "no", "train"), ("b.jpg", "on", "train"), ("c.jpg", "on", "validation")]
    assert (
        found(root)
        == found(shutil.make_archive(tmp_path / "z", "zip", tmp_path, "set"))
        == expected
    )
    if layout == "{part}/{half}":
        assert (
            found(root / "train")
            == found(root / "train/images")
            == [(*e[:2], None) for e in expected[:2]]
        )


@pytest.mark.parametrize(("row", "message"), [(f"2 {BOX}", "has the class 2"), ("1 0.5", "is not")])
def test_a_bad_yolo_row_is_named(tmp_path, row, message):
    files = {"data.yaml": "names: [a, b]", "1.jpg": None, "1.txt": f"0 {BOX}\n{row}"}
    with pytest.raises(ksc.InputError, match=rf"1\.txt, line 2, {message}"):
        found(write(tmp_path, files) / "data.yaml")


@pytest.mark.parametrize(("photos", "notes"), [("", ""), ("JPEGImages/", "Annotations/")])
def test_voc_and_the_photos_that_it_leaves_out(tmp_path, photos, notes, capsys):
    labels = {"a": voc("Ä"), "b": voc("B", "B"), "c": voc("B", "Ä"), "d": voc()}
    write(tmp_path, {f"{photos}{name}.jpg": None for name in labels})
    write(tmp_path, {f"{notes}{name}.xml": text for name, text in labels.items()})
    assert ksc.inspect(tmp_path).classes == {"B": 1, "Ä": 1}
    printed = capsys.readouterr().err
    assert "1 photo with several classes" in printed and "1 photo with no label" in printed
    write(tmp_path, {f"{notes}d.xml": "<annotation>"})
    with pytest.raises(ksc.InputError, match=r"d\.xml is not valid XML"):
        found(tmp_path)


def test_boxes_of_one_name_leave_the_classes_to_the_folders(tmp_path):
    write(
        tmp_path, {"a/1.jpg": None, "a/1.xml": voc("hand"), "b/2.jpg": None, "b/2.xml": voc("hand")}
    )
    assert ksc.inspect(tmp_path).classes == {"a": 1, "b": 1}


def test_roboflows_table(tmp_path):
    header = "filename, A, B, Unlabeled\n"
    files = dict.fromkeys(["train/1.jpg", "train/2.jpg", "train/3.jpg", "test/1.jpg"])
    files["train/_classes.csv"] = header + "1.jpg, 1, 0, 0\n2.jpg, 0, 1, 0\n3.jpg, 0, 0, 1\n"
    files["test/_classes.csv"] = header + "1.jpg, 0, 1, 0\n"
    expected = [("1.jpg", "A", "train"), ("1.jpg", "B", "test"), ("2.jpg", "B", "train")]
    assert found(write(tmp_path, files)) == expected


def test_roboflows_variants_of_a_photo_stay_on_one_side(tmp_path):
    names = [
        f"{c}/{c}{n}_jpg.rf.{3 * n + k:032x}.jpg" for c in "AB" for n in range(6) for k in range(3)
    ]
    sides = ksc.data.image_dataset(write(tmp_path, dict.fromkeys(names)), validation=0.3)
    training, validation = ({path.split(".rf.")[0] for path in s.file_paths} for s in sides)
    assert (len(training), len(validation), training & validation) == (8, 4, set())
