"""Decoding pictures to upright sRGB, uint8 (height, width, 3)."""

import functools
import io
import struct
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms

from ...core.errors import UnreadableFile
from ...core.example import Source, decoded_value, open_file

MAX_PIXELS = 256_000_000
MAX_CHANNELS = 4
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "BMP", "TIFF", "GIF")
_TOO_LARGE = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."
# What each EXIF orientation needs to become upright. From 5 on, width and height swap.
_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_loading, _lifting_limit = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class PictureInfo:
    """A picture's upright size in pixels, and how it is stored."""

    width: int
    height: int
    channels: int
    format: str


def looks_like_pixels(array: np.ndarray) -> bool:
    """Whether an array is (height, width) or (height, width, channels)."""
    return array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= MAX_CHANNELS)


def describe_picture(source: Source) -> PictureInfo:
    """A picture's upright size and its layout, from its header."""
    with _open(source) as image:
        width, height = image.size
        if _orientation(image) >= 5:
            width, height = height, width
        return PictureInfo(width, height, len(image.getbands()), image.format or "array")


def read_picture(source: Source, height: int, width: int) -> np.ndarray:
    """The whole picture, scaled down if it does not fit in `height` by `width`."""
    with _open(source) as image:
        if decoded_value(source) is None:
            side = 2 * max(height, width)
            image.draft(None, (side, side))  # JPEG decodes a fraction of a large photo faster.
        transpose = _TRANSPOSES.get(_orientation(image))
        return _shrink(image if transpose is None else image.transpose(transpose), height, width)


def letterbox(pixels: np.ndarray, height: int, width: int) -> np.ndarray:
    """Scales a picture to fit, and fills the rest with the colour of its edge."""
    if pixels.shape[:2] != (height, width):
        pixels = np.asarray(_contain(Image.fromarray(pixels), height, width))
    rows, columns = pixels.shape[:2]
    if (rows, columns) == (height, width):
        return pixels
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    canvas = np.empty((height, width, 3), np.uint8)
    canvas[0] = np.median(edge, axis=0)
    canvas[1:] = canvas[0]
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas[top : top + rows, left : left + columns] = pixels
    return canvas


@contextmanager
def _open(source: Source) -> Iterator[Image.Image]:
    value = decoded_value(source)
    try:
        if value is None:
            with open_file(source) as file, _open_file(file, source) as image:
                yield image
        elif isinstance(value, Image.Image):
            with _loading:  # The same image may be among the inputs twice.
                value.load()
            yield value
        else:
            yield _from_array(np.asarray(value), source)
    except UnreadableFile:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableFile(source, _TOO_LARGE) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error}). Export it again"
        raise UnreadableFile(source, f"{reason}.") from error


@contextmanager
def _open_file(file: BinaryIO, source: Source) -> Iterator[Image.Image]:
    with ExitStack() as stack:
        try:
            image = _identify(file, source)
        except Image.DecompressionBombError:
            stack.enter_context(_without_pillows_limit())
            image = _identify(file, source)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        yield stack.enter_context(image)


def _identify(file: BinaryIO, source: Source) -> Image.Image:
    with suppress(Image.UnidentifiedImageError):
        return Image.open(file, formats=_FORMATS)
    try:
        file.seek(0)
        return pi_heif.HeifImageFile(file)  # Registering it would change Pillow for everyone.
    except SyntaxError as error:
        raise UnreadableFile(
            source, "it is damaged, or not a picture in a known format. Export it again as JPEG."
        ) from error


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Its limit is below what some phones take. It is global, so it is lifted only for those."""
    with _lifting_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _orientation(image: Image.Image) -> int:
    """Only this tag is read: `ImageOps.exif_transpose` fails on any other that is malformed."""
    if image.format == "TIFF":  # Pillow turns these by itself.
        return 1
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, struct.error):
        return 1
    return int(orientation) if orientation in _TRANSPOSES else 1


def _from_array(pixels: np.ndarray, source: Source) -> Image.Image:
    if not pixels.size or not looks_like_pixels(pixels) or pixels.dtype.kind not in "iuf":
        raise UnreadableFile(
            source, f"expected numbers as (height, width, 3), got {pixels.dtype} {pixels.shape}."
        )
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    if pixels.dtype != np.uint8:
        low, high = pixels.min(), pixels.max()
        if not 0 <= low <= high <= 255 or (pixels.dtype.kind == "f" and 0 < high <= 1):
            raise UnreadableFile(
                source, f"expected pixels in 0..255, got {low:g}..{high:g}. Rescale them."
            )
        pixels = np.rint(pixels).astype(np.uint8)
    return Image.fromarray(pixels)


def _shrink(image: Image.Image, height: int, width: int) -> np.ndarray:
    profile = image.info.get("icc_profile")
    image = _to_8_bits(image)
    opaque_mode = image.mode if image.mode in ("L", "CMYK") else "RGB"
    mode = "RGBA" if image.has_transparency_data else opaque_mode
    if image.mode != mode:
        image = image.convert(mode)
    if image.height > height or image.width > width:
        image = _contain(image, height, width)
    if profile and (to_srgb := _colour_transform(profile, mode)):
        image = to_srgb.apply(image)
    if mode == "RGBA":
        # What lies under transparent pixels is not part of the picture.
        image = Image.alpha_composite(Image.new(mode, image.size, "white"), image)
    return np.asarray(image.convert("RGB"))


@functools.lru_cache(maxsize=16)
def _colour_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged or meant for another mode, which viewers ignore too."""
    try:
        return ImageCms.buildTransform(
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            mode if mode == "RGBA" else "RGB",
        )
    except ImageCms.PyCMSError:
        return None


def _to_8_bits(image: Image.Image) -> Image.Image:
    """Rescales deep grey pictures, which Pillow would clip to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    ranges = (65535,) if image.mode.startswith("I;16") else (1, 255, 65535)
    white = next((top for top in ranges if values.max() <= top), values.max())
    grey = np.nan_to_num(values * np.float32(255 / white)).clip(0, 255).round().astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _contain(image: Image.Image, height: int, width: int) -> Image.Image:
    scale = min(height / image.height, width / image.width)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3.0)
