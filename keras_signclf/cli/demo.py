"""`signclf demo`: the main job from end to end, on synthetic data and with no download."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..core.writing import using_temporary_folder
from ..verbs.evaluate import evaluate
from ..verbs.predict import predict
from ..verbs.sample_data import synthetic_hands, synthetic_sounds
from ..verbs.train import train


def demo() -> Iterator[str]:
    """Trains, scores and predicts with a sound model and a picture model, and says how it went."""
    yield "All data here is synthetic: its scores show that the tool runs, not how accurate it is."
    jobs = (
        ("sounds", synthetic_sounds, "audio_resnet"),
        ("hand pictures", synthetic_hands, "image_resnet"),
    )
    for title, make, name in jobs:
        yield f"\nTraining {name} on synthetic {title}."
        with using_temporary_folder(), tempfile.TemporaryDirectory() as folder:
            model = train(make(Path(folder, "train"), per_class=50), model=name, epochs=40)
            new = make(Path(folder, "new"), per_class=10, seed=1)
            yield str(evaluate(model, new)) + "\n"
            files = sorted(new.glob("*/*_0.*"))
            for file, answer in zip(files, predict(model, files, guess=True), strict=True):
                yield f"{file.relative_to(new)}\t{answer.label}\t{answer.confidence:.1%}"
    yield "\nNow try your own files: signclf train FOLDER -o model.keras"
