"""Labelled pictures in the SIGNS `.h5` files."""

from pathlib import Path

import numpy as np

from ..core.errors import InputError

HDF5_SUFFIXES = (".h5", ".hdf5")


def read_hdf5(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The arrays whose names end in `_x` and `_y`."""
    import h5py

    try:
        with h5py.File(path) as file:
            stems = [key[:-1] for key in file if key.endswith("_x") and key[:-1] + "y" in file]
            if len(stems) != 1:
                raise InputError(
                    f"{path} should hold one pair of arrays like train_set_x and train_set_y, "
                    f"but holds: {', '.join(file)}."
                )
            inputs, labels = file[stems[0] + "x"][:], file[stems[0] + "y"][:]
    except OSError as error:
        raise InputError(f"{path} is not a readable HDF5 file. Get it again.") from error
    return inputs, labels.ravel() if labels.size == len(inputs) else labels
