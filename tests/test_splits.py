import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import write_picture, write_sound
from PIL import Image
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from keras_signclf import InputError
from keras_signclf.kinds.picture.input import ImageInput
from keras_signclf.kinds.picture.synthetic import synthetic_hand
from keras_signclf.kinds.sound.input import AudioInput
from keras_signclf.sources import copies, store
from keras_signclf.sources.copies import copy_sets
from keras_signclf.sources.decoding import decode
from keras_signclf.sources.finding import find_examples
from keras_signclf.sources.folds import block_folds, stratified_folds
from keras_signclf.sources.splits import find_training_examples, split


def sides_of(*arguments):
    sides = split(*arguments)
    return sides.training, sides.validation


def decoded(labels, groups=None):
    pixels = np.random.default_rng(0).integers(256, size=(len(labels), 12, 12, 3), dtype="uint8")
    return decode(find_examples((pixels, labels), groups=groups), ImageInput(12, 12))


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.integers(2, 30), min_size=2, max_size=6), st.floats(0.05, 0.9), st.integers(0, 9)
)
def test_every_class_gets_its_share_on_both_sides(sizes, fraction, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    training, held_out = sides_of(data := decoded(labels), fraction, seed)
    assert sorted([*training, *held_out]) == list(range(len(labels)))
    wanted = np.clip(np.round(fraction * np.array(sizes)), 1, np.array(sizes) - 1)
    np.testing.assert_array_equal(np.bincount(labels[held_out]), wanted)
    np.testing.assert_array_equal(split(data, fraction, seed).validation, held_out)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 1000))
def test_a_group_stays_on_one_side_of_every_kind_of_split(seed):
    labels, groups = np.arange(90) % 3, np.random.default_rng(seed).integers(7, size=90)
    data = decoded(labels, groups)
    sides = sides_of(data, 0.2, seed)
    assert all(set(labels[side]) == {0, 1, 2} for side in sides)
    for parts in (sides, stratified_folds(data, 3, seed), block_folds(data, np.arange(90), 4)):
        assert len(parts) > 1
        assert sum(len(set(groups[part])) for part in parts) == len(set(groups))


def test_a_class_in_one_group_cannot_be_split():
    with pytest.raises(InputError, match=r'class "1".*--validation 0'):
        split(decoded([0, 0, 1, 1], ["a", "b", "c", "c"]), 0.2, 0)


def test_exact_and_near_copies_of_photos_are_one_unit(tmp_path, random):
    photos = [synthetic_hand("two", random, 128) for _ in range(6)]
    for number, pixels in enumerate(photos):
        write_picture(tmp_path / f"a/{number}.png", pixels)
    write_picture(tmp_path / "a/6.png", photos[0])
    smaller = np.asarray(Image.fromarray(photos[1]).resize((80, 80)))
    write_picture(tmp_path / "a/7.jpg", smaller * 0.85, quality=75)
    units = decode(find_examples(tmp_path), ImageInput(64, 64)).units
    assert units.tolist() == [0, 1, 2, 3, 4, 5, 0, 1]


def test_a_reencoded_quieter_sound_is_one_unit_with_its_original(tmp_path, sounds):
    clips = [AudioInput(16000, 8000).decode(p) for p in sorted(sounds.glob("chirp/*"))[:4]]
    for number, clip in enumerate(clips):
        write_sound(tmp_path / f"a/{number}.wav", clip)
    write_sound(tmp_path / "a/4.ogg", 0.3 * clips[2])
    units = decode(find_examples(tmp_path), AudioInput(16000, 8000)).units
    assert units.tolist() == [0, 1, 2, 3, 2]


def test_no_block_takes_most_of_a_class_out_of_training():
    data = decoded([0] * 20 + [1] * 20, ["chain"] * 18 + list(map(str, range(22))))
    folds = block_folds(data, np.arange(40), 4)
    assert sorted(np.concatenate(folds)) == list(range(18, 40))
    assert block_folds(decoded([0, 0, 1, 1], ["a", "a", "b", "b"]), np.arange(4), 4) == []


@pytest.mark.parametrize(
    ("groups", "limit"),
    [
        (None, "4 folds, the number of files in the largest class"),
        ("abc" * 4, "3 folds, .* groups"),
    ],
)
def test_too_many_folds_are_refused_for_the_true_reason(groups, limit):
    data = decoded([0] * 4 + [1] * 4 + [2] * 4, groups and list(groups))
    with pytest.raises(InputError, match=limit):
        stratified_folds(data, 5, 0)


def test_validation_data_loses_its_copies_of_training_files(random):
    x = random.integers(256, size=(6, 12, 12, 3), dtype="uint8")
    examples, _ = find_training_examples((x[:4], [0, 1, 0, 1]), (x[3:], [1, 0, 1]))
    training, held_out = sides_of(decode(examples, ImageInput(12, 12)), 0, 0)
    assert (training.tolist(), held_out.tolist()) == ([0, 1, 2, 3], [5, 6])


def test_sets_of_copies_match_single_linkage(random, monkeypatch):
    monkeypatch.setattr(copies, "_COMPARISONS_AT_ONCE", 20_000)
    prints = random.normal(size=(600, 64)).astype("f")
    prints[300:400] = prints[:100] + random.normal(0, 0.17, (100, 64))
    prints[400:500] = prints[0]
    prints /= np.linalg.norm(prints, axis=1, keepdims=True)
    truth = hierarchy.fcluster(hierarchy.single(pdist(prints, "cosine")), 0.02, "distance")
    assert 400 < truth.max() < 500
    assert adjusted_rand_score(copy_sets(map(str, range(600)), prints, 0.98), truth) == 1


def test_a_store_gives_back_its_arrays_after_moving_to_disk(monkeypatch, random):
    monkeypatch.setattr(store, "_MAX_BYTES_IN_MEMORY", 100)
    arrays, kept = [random.random((n, 3)) for n in (2, 0, 9, 4)], store.Store()
    for array in arrays:
        kept.append(array)
        np.testing.assert_array_equal(kept[0], arrays[0])
    for actual, expected in zip(
        kept.take([3, 1, 2]), [arrays[3], arrays[1], arrays[2]], strict=True
    ):
        np.testing.assert_array_equal(actual, expected)


def test_files_of_different_classes_must_be_more_alike_to_be_copies():
    angles = np.arccos([1, 0.65, 0.8]) * [1, 1, -1]
    prints = np.column_stack([np.cos(angles), np.sin(angles)])
    assert copy_sets("xyz", prints, 0.6, list("aaa")).tolist() == [0, 0, 0]
    assert copy_sets("xyz", prints, 0.6, list("abc")).tolist() == [0, 1, 0]
