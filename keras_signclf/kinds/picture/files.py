"""Decoding pictures to upright sRGB, uint8 (height, width, 3)."""

import functools
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from ...core.errors import UnreadableFile
from ..registry import Source

MAX_PIXELS = 256_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF")
_TOO_LARGE = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."

pi_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit is below what some phones take.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@dataclass(frozen=True)
class PictureInfo:
    width: int
    height: int
    channels: int
    format: str


def describe_picture(path: Path) -> PictureInfo:
    with _open(path) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        # Pillow turns a TIFF's size by itself.
        on_its_side = orientation in (5, 6, 7, 8) and image.format != "TIFF"
        width, height = image.size[::-1] if on_its_side else image.size
        return PictureInfo(width, height, len(image.getbands()), str(image.format))


def read_picture(source: Source, height: int, width: int) -> np.ndarray:
    """The whole picture, scaled down if it does not fit in `height` by `width`."""
    if isinstance(source, np.ndarray):
        return _shrink(_from_array(source), height, width)
    with _open(source) as image:
        side = 2 * max(height, width)
        image.draft(None, (side, side))  # JPEG decodes a fraction of a large photo much faster.
        ImageOps.exif_transpose(image, in_place=True)
        return _shrink(image, height, width)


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
def _open(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        raise UnreadableFile(path, _TOO_LARGE) from error
    except Image.UnidentifiedImageError as error:
        raise UnreadableFile(
            path, "it is damaged, or not a picture in a known format. Export it again as JPEG."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error}). Export it again"
        raise UnreadableFile(path, f"{reason}.") from error


def _from_array(pixels: np.ndarray) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or pixels.shape[2:] in [(3,), (4,)]):
        raise UnreadableFile("The array", f"expected (height, width, 3), got {pixels.shape}.")
    if pixels.dtype != np.uint8:
        low, high = pixels.min(), pixels.max()
        if not 0 <= low <= high <= 255 or (pixels.dtype.kind == "f" and 0 < high <= 1):
            raise UnreadableFile(
                "The array", f"expected pixels in 0..255, got {low:g}..{high:g}. Rescale them."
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
