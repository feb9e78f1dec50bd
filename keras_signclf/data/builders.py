"""`audio_dataset`, `image_dataset` and `video_dataset`."""

from collections.abc import Sequence

from ..core import progress
from ..kinds.picture.input import ImageInput, ImageSize
from ..kinds.sound.input import AudioInput
from ..kinds.video.input import VideoInput
from ..sources.finding import Data, Groups
from ..sources.splits import Validation
from .building import Batching, Datasets, Reading, build_datasets


def audio_dataset(
    data: Data,
    *,
    sampling_rate: int = 30000,
    duration: float = 1.0,
    validation: Validation = None,
    batch_size: int | None = 32,
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    labels: str | None = None,
    groups: Groups = None,
    shuffle: bool = True,
    augment: bool = False,
    drop_remainder: bool | None = None,
    skip_bad: bool = False,
    seed: int = 0,
    verbose: bool = True,
) -> Datasets:
    """Builds a `tf.data` dataset of sounds. The defaults fit `models.audio_cnn`.

    Every file is decoded once, before this returns.

    Args:
        data: Labelled data, in any form that `train` takes.
        sampling_rate: To resample files to, in hertz. Arrays are taken to be at it.
        duration: Of each clip, in seconds. A longer one keeps its loudest part, and a shorter one
            ends in zeros.
        validation: The fraction to hold out, or other data. By default nothing is held out.
        batch_size: Examples in a batch, or None for single examples.
        label_mode: "int", "categorical", "binary" or None, as in Keras. With None, the data needs
            no labels.
        class_names: Fixes the classes and their order, as a test set needs. By default they are
            those of the data, in natural order.
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example. A group stays on one side of every split.
        shuffle: Gives the training examples a new order in every epoch.
        augment: Moves the training clips in time, and changes their level and noise, at random.
        drop_remainder: Drops a short last training batch. By default it is dropped when there are
            several devices, where an empty share turns batch normalisation to NaN.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: Of the split, the order and the augmentation.
        verbose: Shows notes and progress on stderr.

    Returns:
        A dataset of float32 mono samples in -1..1, (batch, samples), with their labels. With
        `validation`, a training and a validation dataset. Each has the attributes `class_names`
        and `file_paths`, and the verbs take it as data.

    Raises:
        InputError: If the data or an option cannot be used, or if nothing can be held out.

    Examples:
        >>> train_ds, val_ds = ksc.data.audio_dataset("sounds", validation=0.25)
        >>> train_ds.class_names, len(val_ds.file_paths)
        (['beep', 'chirp', 'knock'], 18)
        >>> samples, labels = next(iter(train_ds))
        >>> tuple(samples.shape), tuple(labels.shape)
        ((32, 30000), (32,))
    """
    reading = Reading(validation, class_names, labels, groups, skip_bad)
    batching = Batching(batch_size, label_mode, shuffle, augment, drop_remainder, seed)
    with progress.verbosity(verbose):
        return build_datasets(data, AudioInput.lasting(sampling_rate, duration), reading, batching)


def image_dataset(
    data: Data,
    *,
    image_size: ImageSize = 64,
    validation: Validation = None,
    batch_size: int | None = 32,
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    labels: str | None = None,
    groups: Groups = None,
    shuffle: bool = True,
    augment: bool = False,
    drop_remainder: bool | None = None,
    skip_bad: bool = False,
    seed: int = 0,
    verbose: bool = True,
) -> Datasets:
    """Builds a `tf.data` dataset of pictures. The defaults fit `models.sign_cnn`.

    Every file is decoded once, before this returns.

    Args:
        data: Labelled data, in any form that `train` takes.
        image_size: The side of each picture in pixels, or its (height, width). The whole picture
            is scaled to fit, and the rest takes the colour of its edge.
        validation: The fraction to hold out, or other data. By default nothing is held out.
        batch_size: Examples in a batch, or None for single examples.
        label_mode: "int", "categorical", "binary" or None, as in Keras. With None, the data needs
            no labels.
        class_names: Fixes the classes and their order, as a test set needs. By default they are
            those of the data, in natural order.
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example. A group stays on one side of every split.
        shuffle: Gives the training examples a new order in every epoch.
        augment: Turns, zooms, shifts and relights the training pictures at random.
        drop_remainder: Drops a short last training batch. By default it is dropped when there are
            several devices, where an empty share turns batch normalisation to NaN.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: Of the split, the order and the augmentation.
        verbose: Shows notes and progress on stderr.

    Returns:
        A dataset of float32 RGB pixels in 0..255, (batch, height, width, 3), with their labels.
        With `validation`, a training and a validation dataset. Each has the attributes
        `class_names` and `file_paths`, and the verbs take it as data.

    Raises:
        InputError: If the data or an option cannot be used, or if nothing can be held out.

    Examples:
        >>> dataset = ksc.data.image_dataset("signs", image_size=(48, 64), label_mode="categorical")
        >>> pixels, labels = next(iter(dataset))
        >>> tuple(pixels.shape), tuple(labels.shape)
        ((32, 48, 64, 3), (32, 3))
    """
    reading = Reading(validation, class_names, labels, groups, skip_bad)
    batching = Batching(batch_size, label_mode, shuffle, augment, drop_remainder, seed)
    with progress.verbosity(verbose):
        return build_datasets(data, ImageInput.sized(image_size), reading, batching)


def video_dataset(
    data: Data,
    *,
    num_frames: int = 8,
    image_size: ImageSize = 320,
    validation: Validation = None,
    batch_size: int | None = 4,
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    labels: str | None = None,
    groups: Groups = None,
    shuffle: bool = True,
    augment: bool = False,
    drop_remainder: bool | None = None,
    skip_bad: bool = False,
    seed: int = 0,
    verbose: bool = True,
) -> Datasets:
    """Builds a `tf.data` dataset of videos. The defaults fit `models.hand_motion`.

    Every file is decoded once, before this returns.

    Args:
        data: Labelled data, in any form that `train` takes.
        num_frames: How many to take from each video. They are equal amounts of movement apart,
            so neither pace nor idle time changes them.
        image_size: The side of each frame in pixels, or its (height, width). The whole frame
            is scaled to fit, and the rest takes the colour of its edge.
        validation: The fraction to hold out, or other data. By default nothing is held out.
        batch_size: Examples in a batch, or None for single examples.
        label_mode: "int", "categorical", "binary" or None, as in Keras. With None, the data needs
            no labels.
        class_names: Fixes the classes and their order, as a test set needs. By default they are
            those of the data, in natural order.
        labels: A regular expression that finds the label in a file's name.
        groups: A regular expression that finds the speaker, signer or recording in a file's name,
            or a group for each example. A group stays on one side of every split.
        shuffle: Gives the training examples a new order in every epoch.
        augment: Turns, zooms, shifts and relights the training videos at random.
        drop_remainder: Drops a short last training batch. By default it is dropped when there are
            several devices, where an empty share turns batch normalisation to NaN.
        skip_bad: Leaves out unreadable files in place of refusing them.
        seed: Of the split, the order and the augmentation.
        verbose: Shows notes and progress on stderr.

    Returns:
        A dataset of float32 RGB pixels in 0..255, (batch, frames, height, width, 3), with their
        labels. With `validation`, a training and a validation dataset. Each has the attributes
        `class_names` and `file_paths`, and the verbs take it as data.

    Raises:
        InputError: If the data or an option cannot be used, or if nothing can be held out.

    Examples:
        >>> frames = np.random.default_rng(0).integers(256, size=(4, 20, 24, 32, 3))
        >>> dataset = ksc.data.video_dataset((frames, [0, 1, 0, 1]), image_size=32)
        >>> tuple(next(iter(dataset))[0].shape)
        (4, 8, 32, 32, 3)
    """
    reading = Reading(validation, class_names, labels, groups, skip_bad)
    batching = Batching(batch_size, label_mode, shuffle, augment, drop_remainder, seed)
    with progress.verbosity(verbose):
        return build_datasets(data, VideoInput.sized(num_frames, image_size), reading, batching)
