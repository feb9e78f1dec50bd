import os
import shutil

import numpy as np
import pytest
from making import tone, write_sound

import keras_signclf as ksc
from keras_signclf.cli.lines import csv_line
from keras_signclf.core.example import Example, InMemory
from keras_signclf.core.outcome import UNKNOWN, Outcome
from keras_signclf.kinds.picture.input import ImageInput
from keras_signclf.reports.evaluation import Evaluation

NASTY = ["<img src=x onerror=alert(1)>", "$\\frac{$ [bold]{{7*7}}", '손 & "q"']


@pytest.fixture(scope="module")
def pages(tmp_path_factory, sounds, hands):
    """Every kind of page, from classes and files whose names look like markup."""
    folder = tmp_path_factory.mktemp("pages")
    for kind, data, model in (("sound", sounds, "audio_resnet"), ("picture", hands, "sign_cnn")):
        for source, name in zip(sorted(data.iterdir()), NASTY, strict=True):
            for file in shutil.copytree(source, folder / kind / name).iterdir():
                file.rename(file.with_name(f"<b>{file.name}"))
        shutil.copy(next((folder / kind).glob("*/*")), folder / kind / name / f"copy{file.suffix}")
        ksc.inspect(folder / kind, report=folder / f"{kind}_inspect.html")
        options = {"model": model, "epochs": 1, "report": folder / f"{kind}_train.html"}
        trained = ksc.train(folder / kind, **options)
        ksc.evaluate(trained, folder / kind, report=folder / f"{kind}_evaluate.html")
    ksc.tune(folder / kind, max_trials=2, **options | {"report": folder / "picture_tune.html"})
    return sorted(folder.glob("*.html"))


def test_pages_are_small_and_escape_names(pages):
    assert len(pages) == 7
    for page in pages:
        text = page.read_text(encoding="utf-8")
        assert len(text) < 4e6
        assert "&lt;img src=x" in text
        assert "<img src=x" not in text
        assert "<b>" not in text
        assert str(page.parent) not in text


def test_a_mistake_that_was_turned_away_is_not_shown_as_an_answer():
    photo = InMemory(np.zeros((8, 8, 3), "uint8"))
    examples = [Example(photo, "picture", "a") for _ in range(2)]
    outcomes = [Outcome(np.array([0.1, 0.9])), Outcome(np.array([0.4, 0.6]), UNKNOWN)]
    page = Evaluation("ab", examples, outcomes, ImageInput(8, 8), [False] * 2).page()
    (cards,) = page.galleries.values()
    assert [card.title for card in cards] == [
        "a, taken for b (90%)",
        "a, turned away, and most like b",
    ]


@pytest.mark.browser
@pytest.mark.parametrize("width", [360, 1280])
def test_pages_in_a_browser(pages, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, requests = browser.new_page(viewport={"width": width, "height": 800}), []
        tab.on("request", lambda request: requests.append(request.url.partition(":")[0]))
        for page in pages:
            tab.goto(page.as_uri())
            assert all(name in tab.inner_text("body") for name in NASTY)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            if page.name.startswith("sound"):
                tab.locator("audio").first.evaluate("audio => audio.play()")
                assert 0.4 < tab.locator("audio").first.evaluate("audio => audio.duration") < 0.8
        assert set(requests) <= {"file", "data"}
        assert requests.count("file") == len(pages)


def test_names_stay_text_in_terminals_and_notebooks(pages):
    inspection = ksc.inspect(pages[0].parent / "picture")
    assert all(name in str(inspection) for name in NASTY)
    assert "&lt;img src=x" in inspection._repr_html_()


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_no_cell_is_a_formula(cell):
    assert csv_line(cell, -1.5).lstrip('"').startswith("'")


def test_the_amplitude_spectrum_shows_a_tone_at_its_pitch_and_height(tmp_path):
    path = write_sound(tmp_path / "a.wav", tone(1000, 48000), 48000)
    before, after = ksc.plots.amplitude_spectrum(path).axes
    for axes, nyquist in ((before, 24), (after, 15)):
        kilohertz, amplitude = axes.lines[0].get_data()
        assert (kilohertz[amplitude.argmax()], kilohertz[-1]) == pytest.approx((1, nyquist))
        assert amplitude.max() == pytest.approx(0.5, rel=0.01)


def test_figures_show_their_data(sound):
    history, confusion = sound.model.results.history, sound.model.results.validation
    lines = ksc.plots.loss_curves(history).axes[0].lines
    np.testing.assert_array_equal(lines[1].get_ydata(), history["val_loss"])
    counts = ksc.plots.confusion_matrix(confusion).axes[0].texts
    assert sum(int(text.get_text()) for text in counts) == confusion.num_examples
    assert sum(len(axes.images) for axes in ksc.plots.spectrograms(sound.new).axes) == 6
    surface = ksc.plots.spectrogram_surface(os.fspath(sound.new / "chirp/synthetic_0.wav"))
    assert surface._repr_png_().startswith(b"\x89PNG")
