"""`embed`."""

import numpy as np

from ..core import progress
from ..core.errors import InputError, UnreadableFile
from ..core.parallel import batched, in_parallel, read_all
from ..models.parts import Parts
from ..runtimes.exported import ExportedModel
from ..runtimes.loading import Model, resolve
from ..runtimes.running import NUM_THREADS, trace
from ..sources.unlabelled import Inputs, find_sources


def embed(
    model: Model, inputs: Inputs, *, sampling_rate: int | None = None, verbose: bool = True
) -> np.ndarray:
    """The features that a model's head sees, for clustering, search or a classifier of your own.

    For a pretrained family they are the encoder's output, so its model needs no training first.
    For any other they are the input of the last dense layer.

    Args:
        model: A Keras model from this library, or the path of a `.keras` file.
        inputs: One input or many, in any form that `predict` takes.
        sampling_rate: Of any arrays of samples, in hertz. By default they are taken to be at the
            model's rate.
        verbose: Shows notes and progress on stderr.

    Returns:
        A float32 array, (inputs, features). A hand model gives zeros for a photo with no hand.

    Raises:
        InputError: If the model is an export, which has only probabilities, or if an input cannot
            be read.

    Examples:
        >>> ksc.embed(ksc.models.sign_cnn(), "signs/fist").shape
        (24, 64)
    """
    model, description = resolve(model)
    if isinstance(model, ExportedModel):
        raise InputError("An export gives only probabilities. Embed with its .keras file.")
    spec, encoder = description.input, Parts(model).encoder
    sources, run = find_sources(inputs, spec, sampling_rate), trace(encoder)
    nothing = np.zeros((0, encoder.outputs[0].shape[1]), np.float32)
    errors: list[UnreadableFile] = []

    def embed_batch(batch: list[np.ndarray | UnreadableFile]) -> np.ndarray:
        errors.extend(item for item in batch if isinstance(item, UnreadableFile))
        readable = [item for item in batch if isinstance(item, np.ndarray)]
        advance(len(batch))
        return nothing if errors else run(spec.stack(readable))

    with progress.verbosity(verbose), progress.bar("Embedding", len(sources)) as advance:
        batches = batched(read_all(spec.decode, sources), spec.batch_size)
        features = np.concatenate([nothing, *in_parallel(embed_batch, batches, NUM_THREADS)])
    if errors:
        raise InputError(f"Cannot read these files:\n{progress.itemized(errors)}")
    return features
