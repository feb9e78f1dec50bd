import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import python, write_picture
from PIL import Image, ImageCms, ImageOps

from keras_signclf.core.errors import UnreadableFile
from keras_signclf.core.example import InMemory
from keras_signclf.kinds.picture.files import describe_picture, read_picture
from keras_signclf.kinds.picture.input import ImageInput

SCENE = np.kron(
    np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [200, 200, 40]]]),
    np.ones((32, 48, 1)),
).astype("uint8")


def assert_shows(path, expected=SCENE):
    actual = read_picture(path, 200, 200)
    assert (actual.dtype, actual.shape) == (np.uint8, expected.shape)
    assert np.abs(actual.astype(int) - expected).mean() < 4


@pytest.mark.parametrize("suffix", ["JPG", "png", "webp", "heic", "avif", "bmp", "tiff", "gif"])
def test_every_format(tmp_path, suffix):
    assert_shows(write_picture(tmp_path / f"a.{suffix}", SCENE))


def test_the_content_decides_the_format(tmp_path):
    assert_shows(write_picture(tmp_path / "a.jpg", SCENE, format="PNG"))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic", "avif", "tiff"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_phone_photo_is_upright(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    path = write_picture(tmp_path / f"a.{suffix}", np.rot90(SCENE, turns), exif=exif.tobytes())
    assert_shows(path)
    assert (describe_picture(path).width, describe_picture(path).height) == (96, 64)


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", "jpg"), ("RGBA", "png"), ("LAB", "tiff")])
def test_colour_modes(tmp_path, mode, suffix):
    Image.fromarray(SCENE).convert(mode).save(path := tmp_path / f"a.{suffix}")
    assert_shows(path)


def profile_with_red_and_blue_swapped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic", "avif", "tiff"])
def test_a_colour_profile_is_applied(tmp_path, suffix):
    profile = profile_with_red_and_blue_swapped()
    assert_shows(write_picture(tmp_path / f"a.{suffix}", SCENE[..., ::-1], icc_profile=profile))


def test_a_colour_profile_keeps_transparency(tmp_path):
    pixels = np.dstack([SCENE[..., ::-1], np.full(SCENE.shape[:2], 255)])
    pixels[:32, :, 3] = 0
    path = write_picture(
        tmp_path / "a.png", pixels, icc_profile=profile_with_red_and_blue_swapped()
    )
    assert_shows(path, np.where(pixels[..., 3:], SCENE, 255))


@pytest.mark.parametrize("profile", [b"damaged", profile_with_red_and_blue_swapped()], ids=len)
def test_a_profile_that_cannot_apply_is_ignored(tmp_path, profile):
    Image.fromarray(SCENE).convert("CMYK").save(path := tmp_path / "a.jpg", icc_profile=profile)
    assert_shows(path)


@pytest.mark.parametrize(
    ("white", "dtype", "suffix"),
    [(255, "uint8", "png"), (65535, "uint16", "png"), (1, "f", "tiff")],
)
def test_grey_of_any_depth(tmp_path, white, dtype, suffix):
    grey = SCENE[..., :1]
    Image.fromarray((grey[..., 0] / 255 * white).astype(dtype)).save(
        path := tmp_path / f"a.{suffix}"
    )
    assert_shows(path, np.repeat(grey, 3, axis=2))


def test_colour_under_transparency_stays_hidden(tmp_path):
    path = write_picture(tmp_path / "a.png", np.dstack([SCENE, 0 * SCENE[..., 0]]))
    assert_shows(path, np.full_like(SCENE, 255))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(120, 640), st.integers(120, 640), st.booleans())
def test_a_subject_at_one_end_survives(height, width, at_the_far_end):
    pixels, spec = np.zeros((height, width, 3), "uint8"), ImageInput(64, 64)
    pixels[:50, :50] = 255
    (fitted,) = spec.stack(
        [spec.decode(InMemory(pixels[::-1, ::-1] if at_the_far_end else pixels))]
    )
    assert fitted.shape == (64, 64, 3)
    side = 50 * 64 / max(height, width)
    assert fitted[..., 0].sum() / 255 == pytest.approx(side**2, rel=0.15)


def test_pixels_scaled_to_one_are_refused():
    with pytest.raises(UnreadableFile, match=r"0\.\.255"):
        read_picture(InMemory(SCENE / 255), 64, 64)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic", "avif", "bmp", "tiff", "gif"])
def test_a_cut_file_is_named(tmp_path, suffix, random):
    path = write_picture(tmp_path / f"cut.{suffix}", random.integers(256, size=(64, 64, 3)))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadableFile, match=r"cut\..*damaged"):
        read_picture(path, 64, 64)


@pytest.mark.parametrize("side", [17_000, 90_000])
def test_a_huge_picture_is_refused_under_a_memory_cap(tmp_path, side):
    content = bytearray(write_picture(path := tmp_path / "huge.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    code = (
        "import pathlib, resource; from keras_signclf.kinds.picture.files import read_picture\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))\n"
        "read_picture(pathlib.Path('huge.png'), 64, 64)"
    )
    done = python("-c", code, cwd=tmp_path, check=False, env={"OPENBLAS_NUM_THREADS": "1"})
    assert "huge.png: it is over the limit of 256 megapixels" in done.stderr


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_matches_pillow_even_beside_a_malformed_tag(tmp_path, orientation):
    exif = Image.Exif()
    exif[274], exif[305] = orientation, "72 dpi"
    path = write_picture(tmp_path / "a.jpg", SCENE, exif=exif.tobytes(), quality=95)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(path)))
    # The tag for the software becomes that for the resolution, which must be a number.
    path.write_bytes(path.read_bytes().replace(b"\x01\x31\x00\x02", b"\x01\x1a\x00\x02"))
    assert_shows(path, expected)


def test_a_photo_over_pillows_own_limit_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert_shows(write_picture(tmp_path / "a.jpg", SCENE))
    assert Image.MAX_IMAGE_PIXELS == 1000
