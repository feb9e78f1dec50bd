import numpy as np
import pytest
from making import pitch, tone, write_sound

import keras_signclf as ksc
from keras_signclf.kinds.sound import input as inputs


def whole(dataset):
    return [np.concatenate(column) for column in zip(*dataset.as_numpy_iterator(), strict=True)]


def test_defaults_fit_the_reference_models(sounds, hands):
    for dataset, shape in (
        (ksc.data.audio_dataset(sounds), (30000,)),
        (ksc.data.image_dataset(hands), (64, 64, 3)),
    ):
        assert dataset.element_spec[0].shape.as_list() == [None, *shape]
        assert len(dataset) == 3
    assert dataset.class_names == ["fist", "five", "two"]
    assert whole(dataset)[0].max() > 200


def test_epochs_are_reshuffled_within_a_split_that_never_changes(random):
    x = random.integers(256, size=(100, 8, 8, 3), dtype="uint8")
    x[:, 0, 0, 0], y = np.arange(100), np.arange(100) // 20
    sides = ksc.data.image_dataset((x, y), image_size=8, validation=0.2)
    training, held_out = ([whole(side) for _ in range(3)] for side in sides)
    orders = [pixels[:, 0, 0, 0].tolist() for pixels, _ in training]
    assert orders[0] != orders[1] != orders[2]
    for order, (_, labels), (pixels, held_labels) in zip(orders, training, held_out, strict=True):
        assert sorted([*order, *pixels[:, 0, 0, 0]]) == list(range(100))
        assert set(order) == set(orders[0])
        np.testing.assert_array_equal(labels, np.array(order) // 20)
        assert np.bincount(held_labels).tolist() == [4] * 5


def test_mixed_rates_keep_their_pitch_and_are_decoded_once(tmp_path, monkeypatch):
    for number, rate in enumerate((44100, 8000, 16000)):
        write_sound(
            tmp_path / f"a/{number}.wav", np.tile(tone(700, rate)[:, None], 1 + number % 2), rate
        )
    calls, original = [], inputs.read_sound
    monkeypatch.setattr(inputs, "read_sound", lambda *a: calls.append(a) or original(*a))
    dataset = ksc.data.audio_dataset(tmp_path)
    for _ in range(2):
        assert [pitch(clip, 30000) for clip in whole(dataset)[0]] == [700] * 3
    assert len(calls) == 3


def test_label_modes_and_fixed_classes(random):
    data = (random.integers(256, size=(2, 8, 8, 3)), ["b", "c"])

    def labels(**options):
        return whole(ksc.data.image_dataset(data, shuffle=False, **options))[1].tolist()

    assert labels(class_names=["a", "b", "c"]) == [1, 2]
    assert labels(label_mode="categorical") == [[1, 0], [0, 1]]
    assert labels(label_mode="binary") == [[0], [1]]
    assert next(iter(ksc.data.image_dataset(data, label_mode=None))).shape == (2, 64, 64, 3)
    with pytest.raises(ksc.InputError, match="3 classes"):
        labels(label_mode="binary", class_names=["a", "b", "c"])


def test_only_training_batches_are_augmented(sounds, hands):
    for build, data in ((ksc.data.audio_dataset, sounds), (ksc.data.image_dataset, hands)):
        plain, varied = (
            build(data, validation=0.2, shuffle=False, augment=a) for a in (False, True)
        )
        assert not np.allclose(whole(plain[0])[0], whole(varied[0])[0])
        np.testing.assert_array_equal(whole(plain[1])[0], whole(varied[1])[0])
