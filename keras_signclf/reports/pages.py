"""The self-contained HTML report of any result."""

import base64
import io
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile
from matplotlib.figure import Figure
from PIL import Image

from .. import plots
from ..core.example import Example
from ..core.writing import PathLike, check_output, write_text
from ..kinds.inputs import AudioInput, ImageInput, ModelInput, loudest_part
from ..kinds.sound.files import resample
from .evaluation import Evaluation
from .inspection import Inspection
from .result import Block, Finding, Result, render
from .training import TrainingResults

_MAX_CARDS = 24
_MAX_SECONDS, _SOUND_BYTES = 5, 1_200_000  # The budget of each gallery.
_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)


@dataclass(frozen=True)
class Card:
    """A file to see or hear. `clips` maps captions to data URLs."""

    title: str
    name: str
    picture: str | None = None
    clips: dict[str, str] = field(default_factory=dict)


@dataclass
class Page:
    title: str
    galleries: dict[str, list[Card]] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)


def save_page(result: Result, path: PathLike) -> None:
    check_output(path, ".html")
    blocks = result.blocks()
    if isinstance(result, Inspection):
        page, blocks = _inspection_page(result), _without_root(blocks, result.examples)
    elif isinstance(result, TrainingResults):
        page = _training_page(result)
    else:
        assert isinstance(result, Evaluation)
        page = _evaluation_page(result)
    figures = {title: _figure_url(figure) for title, figure in page.figures.items()}
    write_text(path, render("page.html", page=page, figures=figures, blocks=blocks))


def _without_root(blocks: list[Block], examples: Iterable[Example]) -> list[Block]:
    """A page gets passed on, and its reader needs no path into the writer's home folder."""
    folders = [set(Path(example.name).parents) for example in examples]
    root = max(map(str, set.intersection(*folders)), key=len, default="") + os.sep
    return [
        replace(block, examples=[text.replace(root, "") for text in block.examples])
        if isinstance(block, Finding) and len(root) > 2
        else block
        for block in blocks
    ]


def _evaluation_page(evaluation: Evaluation) -> Page:
    page, mistakes = Page("Evaluation"), evaluation.mistakes
    titled = [
        (example, f"{example.label}, taken for {answer} ({confidence:.0%})")
        if confidence
        else (example, f"{example.label}, {answer}")
        for example, answer, confidence in mistakes
    ]
    if cards := _cards(titled, evaluation.input):
        page.galleries[f"The most confident mistakes ({len(cards)} of {len(mistakes)})"] = cards
    page.figures["Confusion matrix"] = plots.confusion_matrix(evaluation)
    return page


def _training_page(results: TrainingResults) -> Page:
    page = _evaluation_page(results.validation) if results.validation else Page("")
    page.title = "Search" if results.trials else "Training"
    page.figures["Loss"] = plots.loss_curves(results.history)
    page.figures["Accuracy"] = plots.accuracy_curves(results.history)
    if results.trials:
        page.figures["Trials"] = plots.trials(results.trials)
    return page


def _inspection_page(inspection: Inspection) -> Page:
    page = Page("Inspection")
    if not inspection.measured:
        return page
    firsts = [members[0].example for members in inspection.by_class.values() if members]
    pairs = [(m.example.source, m.example.label) for m in inspection.measured]
    spec: ModelInput = ImageInput.square(128)
    if firsts[0].kind == "sound":
        rate = inspection.suggested_rate or 16000
        if isinstance(firsts[0].source, np.ndarray):  # Arrays have one rate, which they keep.
            rate = getattr(inspection.measured[0].info, "sampling_rate", rate)
        spec = AudioInput.lasting(rate, _MAX_SECONDS)
        page.galleries["One clip of each class"] = _cards(((e, e.label) for e in firsts), spec)
        page.figures["Spectrograms"] = plots.spectrograms(pairs, sampling_rate=rate)
        spectrum = plots.amplitude_spectrum(firsts[0].source, sampling_rate=rate)
        page.figures[f"Amplitude spectrum: {firsts[0].label}"] = spectrum
    else:
        page.figures["Photos"] = plots.photo_grid(pairs)
    worst_first = sorted(
        inspection.copies, key=lambda c: -len({(m.example.label, m.example.part) for m in c})
    )
    copies = [
        (member.example, f"Set {number + 1}: {member.example.label}")
        for number, members in enumerate(worst_first[:6])
        for member in members[:2]
    ]
    if copies:
        page.galleries["Some of the copies"] = _cards(copies, spec)
    return page


def _cards(titled: Iterable[tuple[Example, str]], spec: ModelInput) -> list[Card]:
    cards, size = [], 0
    for example, title in islice(titled, _MAX_CARDS):
        # The last two parts tell the file, without giving a reader the whole path.
        name = "/".join(Path(example.name).parts[-2:])
        if isinstance(spec, ImageInput):
            thumbnail = ImageInput.square(160)
            pixels = thumbnail.stack([thumbnail.decode(example.source)])[0]
            Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85)
            cards.append(Card(title, name, _url("image/jpeg", file)))
            continue
        clips = plots.before_and_after(example.source, spec.sampling_rate)
        urls = {
            f"{when} resampling, {rate} Hz": _sound_url(samples, rate)
            for when, (samples, rate) in zip(("Before", "After"), clips, strict=True)
        }
        cards.append(Card(title, name, clips=urls))
        if (size := size + sum(map(len, urls.values()))) > _SOUND_BYTES:
            break
    return cards


def _sound_url(samples: np.ndarray, rate: int) -> str:
    playable = next((usual for usual in _MP3_RATES if usual >= rate), _MP3_RATES[-1])
    samples = resample(loudest_part(samples, _MAX_SECONDS * rate), rate, playable)
    samples = 0.7 * samples / max(np.abs(samples).max(initial=0), 1e-3)
    soundfile.write(file := io.BytesIO(), samples, playable, format="MP3")
    return _url("audio/mpeg", file)


def _figure_url(figure: Figure) -> tuple[str, int]:
    """The picture, and its width in CSS pixels."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables show such names.
        figure.savefig(file := io.BytesIO(), format="webp", dpi=130, pil_kwargs={"quality": 80})
    return _url("image/webp", file), round(95 * figure.get_figwidth())


def _url(media_type: str, file: io.BytesIO) -> str:
    return f"data:{media_type};base64,{base64.b64encode(file.getvalue()).decode()}"
