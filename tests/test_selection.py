"""What `auto` decides, on toy families that need no download."""

import numpy as np
import pytest

import keras_signclf as ksc


def chosen(data):
    results = ksc.train(data, validation=0).results
    return results.model, results.reason


def test_a_good_first_choice_ends_the_search(toys):
    name, reason = chosen(toys.data(64))
    assert name == "toy_hands"
    assert "a hand is in 100%" in reason
    assert "fits better" not in reason and "toy_network" not in reason


@pytest.mark.parametrize(("share", "expected"), [(0.1, "toy_hands"), (0.6, "toy_linear")])
def test_a_family_is_passed_over_when_it_seldom_finds_its_subject(toys, share, expected):
    pixels, labels = toys.data(80)
    pixels[: int(80 * share), :, :, toys.RED] = 0
    toys.offline.update({"toy_green", "toy_network"})
    assert chosen((pixels, labels))[0] == expected


@pytest.mark.parametrize(("channel", "winner"), [(0, "toy_linear"), (1, "toy_green")])
def test_of_equals_the_one_that_sees_the_classes_wins_on_a_sample(toys, channel, winner):
    toys.offline.add("toy_hands")
    toys.calls.clear()
    name, reason = chosen(toys.data(800, channel, noise=120))
    assert (name, "on 240 of the files it fits better" in reason) == (winner, True)
    assert sum(toys.calls) == 800 + 240


def test_cross_validation_runs_a_losing_encoder_on_samples_only(toys):
    toys.offline.add("toy_hands")
    toys.calls.clear()
    ksc.cross_validate(toys.data(800, toys.GREEN, noise=120), folds=2)
    assert sum(toys.calls) == 800 + 2 * 240


def test_encoders_are_joined_where_each_sees_a_part(toys):
    toys.offline.add("toy_hands")
    (red, first), (green, second) = toys.data(160), toys.data(160, toys.GREEN, seed=1)
    order = np.roll(np.arange(160), 1).reshape(-1, 4)[:, [0, 2, 1, 3]].ravel()
    red[..., toys.GREEN] = green[order, :, :, toys.GREEN]
    name, reason = chosen((red, 2 * first + second[order]))
    assert (name, "toy_linear or toy_green alone" in reason) == ("toy_both", True)


def test_the_rival_wins_where_no_encoder_sees_the_classes(toys):
    toys.offline.add("toy_hands")
    assert chosen(toys.data(128, toys.BLUE))[0] == "toy_network"


def test_a_family_that_finds_its_subject_has_no_rival(toys):
    assert chosen(toys.data(128, toys.BLUE))[0] == "toy_hands"


def test_the_rival_does_not_win_by_luck(toys, random):
    toys.offline.update({"toy_hands", "toy_green"})
    pixels, labels = toys.data(64)
    name, reason = chosen((pixels, random.permutation(labels)))
    assert (name, "toy_network is not clearly better" in reason) == ("toy_linear", True)


def test_weights_that_cannot_be_had_are_asked_for_once(toys, capsys):
    toys.offline.update({"toy_hands", "toy_linear", "toy_green"})
    scores = ksc.cross_validate(toys.data(40), folds=2)
    assert scores.accuracy > 0.75
    assert capsys.readouterr().err.count("Going without toy_hands") == 1


def test_no_score_is_claimed_from_copies(toys):
    pixels, labels = toys.data(2)
    _, reason = chosen((np.repeat(pixels, 8, axis=0), np.repeat(labels, 8)))
    assert "too few separate files" in reason
    assert "right on" not in reason


def test_learned_from_counts_only_what_was_learned_from(toys):
    pixels, labels = toys.data(40)
    pixels[:3, :, :, toys.RED] = 0
    model = ksc.train((pixels, labels), model="toy_hands", validation=0)
    assert model.results.num_examples == 37
    assert [answer.reason for answer in ksc.predict(model, pixels[2:4])] == ["no hand", None]
    assert "no hand get no answer, and count as wrong: 3 here" in str(
        ksc.evaluate(model, (pixels, labels))
    )
