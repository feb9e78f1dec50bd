import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import pitch, tone, write_container, write_sound
from scipy.io import wavfile

from keras_signclf.core.errors import UnreadableFile
from keras_signclf.kinds.sound.arrays import array_to_samples
from keras_signclf.kinds.sound.files import describe_sound, read_sound, stream_sound
from keras_signclf.kinds.sound.input import AudioInput, loudest_part


@pytest.mark.parametrize(
    ("container", "subtype", "bits"),
    [
        ("WAV", "PCM_U8", 8),
        ("WAV", "PCM_16", 16),
        ("WAV", "PCM_24", 24),
        ("WAV", "FLOAT", 24),
        ("WAV", "ULAW", 6),
        ("WAVEX", "PCM_16", 16),
        ("RF64", "PCM_16", 16),
        ("FLAC", "PCM_16", 16),
        ("AIFF", "PCM_16", 16),
    ],
)
def test_every_flavour_gives_the_same_samples(tmp_path, container, subtype, bits):
    path = write_sound(tmp_path / "a.wav", format=container, subtype=subtype)
    np.testing.assert_allclose(read_sound(path, 16000), tone(), atol=2.0 ** (1 - bits))


def test_a_junk_chunk_is_passed_over(tmp_path):
    wavfile.write(path := tmp_path / "a.wav", 16000, tone())
    body = b"WAVEJUNK" + struct.pack("<I", 28) + bytes(28) + path.read_bytes()[12:]
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    np.testing.assert_array_equal(read_sound(path, 16000), tone())


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("m4a", "aac"), ("webm", "libopus"), ("mp3", "mp3"), ("opus", "libopus"), ("ogg", None)],
)
def test_compressed_sounds_keep_their_samples(tmp_path, suffix, codec):
    path, samples = tmp_path / f"a.{suffix}", tone(rate=48000, seconds=3)
    write_container(path, samples, 48000, codec) if codec else write_sound(path, samples, 48000)
    assert describe_sound(path).duration == pytest.approx(3, abs=0.06)
    for decoded in (read_sound(path, 16000), np.concatenate(list(stream_sound(path, 16000)))):
        assert np.abs(decoded[:48000] - tone(seconds=3))[2000:-2000].max() < 0.08


def test_resampling_keeps_time(tmp_path):
    click = np.zeros(48000)
    click[43200] = 0.9
    samples = AudioInput(16000, 16000).decode(write_sound(tmp_path / "a.wav", click, 48000))
    assert (len(samples), samples.argmax()) == (16000, 14400)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.integers(8000, 96000), st.integers(8000, 48000), st.integers(1, 6))
def test_resampling_keeps_pitch_and_level(tmp_path_factory, rate, target, channels):
    samples = np.tile(tone(1000, rate)[:, None], channels)
    decoded = read_sound(write_sound(tmp_path_factory.mktemp("s") / "a.wav", samples, rate), target)
    assert len(decoded) == target
    assert pitch(decoded, target) == 1000
    assert decoded.std() == pytest.approx(tone().std(), rel=0.01)


def test_opposite_channels_do_not_cancel():
    np.testing.assert_array_equal(array_to_samples(np.stack([tone(), -tone()], axis=1)), tone())


def test_integer_arrays_are_scaled():
    np.testing.assert_array_equal(
        array_to_samples(np.array([-32768, 0, 16384], "int16")), [-1, 0, 0.5]
    )


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 4700), st.integers(300, 2000))
def test_cutting_keeps_a_whole_sound(start, length):
    samples = np.zeros(5000, "f")
    samples[start : start + 300] = 1
    part = loudest_part(samples, length)
    assert len(part) == length
    assert part.sum() >= 297


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("not a sound"), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_text("#EXTM3U\n#EXTINF:1,\nother.wav\n"), "damaged"),
        (lambda path: None, "No such file"),
        (lambda path: write_sound(path, np.zeros(0)), "no samples"),
        (lambda path: write_sound(path, np.full(9, np.nan), subtype="FLOAT"), "NaN"),
        (lambda path: write_sound(path, np.zeros(601_000), 1000), "limit of 600 s"),
        (lambda path: write_sound(path, np.zeros(9), 2_000_000), "rate of"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, make, cause):
    make(path := tmp_path / "bad.wav")
    with pytest.raises(UnreadableFile, match=f"bad.wav.*{cause}"):
        read_sound(path, 16000)
