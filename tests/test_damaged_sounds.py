"""Odd sound files are read whole, and damaged ones as far as they go, with true times."""

import io
import re
import struct

import numpy as np
import pytest
import soundfile
from making import pitch, tone, write_container, write_sound

import keras_signclf as ksc
from keras_signclf.kinds.sound.containers import ogg_links
from keras_signclf.kinds.sound.files import describe_sound, read_sound, stream_sound

RATE = 16000


@pytest.fixture
def encoded(tmp_path):
    """The bytes of a file that holds a second at each of some pitches."""

    def encode(name, codec, pitches=(300, 500, 700), rate=44100, **options):
        samples = np.concatenate([tone(hertz, rate) for hertz in pitches])
        return write_container(tmp_path / name, samples, rate, codec, **options).read_bytes()

    return encode


@pytest.fixture
def check(tmp_path, capsys):
    """Asserts each second's pitch, in a clip and in a stream, and returns what was noted."""

    def check(content, pitches=(300, 500, 700), slack=0.15):
        (path := tmp_path / "file.wav").write_bytes(content)
        assert describe_sound(path).duration > 0
        for samples in (read_sound(path, RATE), np.concatenate([*stream_sound(path, RATE)])):
            assert len(samples) / RATE == pytest.approx(len(pitches), abs=slack)
            middles = [samples[n * RATE + 4000 :][:8000] for n in range(len(pitches))]
            assert [pitch(middle, RATE) for middle in middles] == pytest.approx(pitches, abs=4)
        return capsys.readouterr().err

    return check


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.oga", "flac"),
        ("a.wma", "wmav2"),
        ("a.ac3", "ac3"),
        ("a.mp2", "mp2"),
        ("a.wv", "wavpack"),
        ("a.caf", "alac"),
        ("a.wav", "ac3"),
        ("a.mka", "flac"),
    ],
)
def test_other_codecs(name, codec, encoded, check):
    assert check(encoded(name, codec, bit_rate=128_000)) == ""


def test_a_flac_with_no_length(encoded, check):
    content = bytearray(encoded("a.flac", "flac"))
    content[22:26] = bytes(4)
    assert check(content) == ""


def test_padding_after_an_mp3(encoded, check):
    assert check(encoded("a.mp3", "mp3") + bytes(3000)) == ""


@pytest.mark.parametrize("later", [{}, {"layout": "stereo", "bit_rate": 96_000}, {"rate": 32000}])
@pytest.mark.parametrize("cover_bytes", [0, 1000, 40_000])
def test_joined_mp3s(encoded, check, later, cover_bytes, random):
    size = bytes(cover_bytes >> shift & 0x7F for shift in (21, 14, 7, 0))
    tag = b"ID3\x03\0\0" + size + random.bytes(cover_bytes) if cover_bytes else b""
    second = encoded("b.mp3", "mp3", (900, 1100), options={"id3v2_version": "0"}, **later)
    assert check(encoded("a.mp3", "mp3") + tag + second, (300, 500, 700, 900, 1100)) == ""


def test_a_title_in_a_local_code_page(encoded, check, tmp_path):
    with soundfile.SoundFile(tmp_path / "a.flac", "w", RATE, 1) as file:
        file.title = "caf?"
        file.write(tone(300))
    assert check((tmp_path / "a.flac").read_bytes().replace(b"caf?", b"caf\xe9"), (300,)) == ""


def test_chained_ogg_streams_of_any_codec_and_layout(encoded, check, tmp_path):
    vorbis = write_sound(tmp_path / "a.ogg", tone(300, 22050), 22050).read_bytes()
    opus = encoded("b.opus", "libopus", (500,), 48000, layout="stereo")
    assert check(vorbis + opus + vorbis + vorbis, (300, 500, 300, 300)) == ""
    for size in (7, 10, 4096):  # However a pipe's reads fall.
        file = io.BytesIO(vorbis + opus)
        links = ogg_links(lambda _, file=file, size=size: file.read(size))
        parts = [b"".join(iter(lambda link=link: link.read(999), b"")) for link in links]
        assert parts == [vorbis, opus]


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.mp3", "mp3", 44100), ("a.flac", "flac", 44100), ("a.opus", "libopus", 48000)],
)
def test_a_hole_becomes_silence_and_is_named(name, codec, rate, encoded, tmp_path, capsys):
    content = bytearray(encoded(name, codec, (300,) * 5 + (900,), rate))
    middle = len(content) // 3
    content[middle : middle + 900] = bytes(900)
    (path := tmp_path / name).write_bytes(content)
    for samples in (read_sound(path, RATE), np.concatenate([*stream_sound(path, RATE)])):
        assert len(samples) / RATE == pytest.approx(6, abs=0.04)
        assert pitch(samples[5 * RATE + 800 :][:800], RATE) == 900
    assert len(re.findall(f"{name} is damaged.* s are missing, at", capsys.readouterr().err)) == 2
    assert ksc.inspect([(path, "a")]).to_dict()["damaged"] == [str(path)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.aac", "aac"), ("a.mp3", "mp3"), ("a.flac", "flac"), ("a.wav", "pcm_s16le")],
)
def test_a_cut_file_gives_what_is_there_and_says_so(name, codec, encoded, check):
    content = encoded(name, codec)
    assert "It breaks off at" in check(content[: 2 * len(content) // 3], (300, 500), slack=0.3)


@pytest.mark.parametrize("seconds_in_header", [0, 0.4])
def test_a_wav_with_a_stale_header(tmp_path, check, seconds_in_header):
    samples = np.concatenate([tone(hertz) for hertz in (300, 500, 700)])
    content = bytearray(write_sound(tmp_path / "a.wav", samples).read_bytes())
    size = int(2 * RATE * seconds_in_header)
    content[4:8], content[40:44] = struct.pack("<I", 36 + size), struct.pack("<I", size)
    assert check(content, slack=0) == ""


def test_what_follows_a_wavs_samples_is_no_sound(tmp_path, check):
    content = write_sound(tmp_path / "a.wav", tone(300)).read_bytes()
    assert check(content + b"LIST" + struct.pack("<I", 9000) + bytes(9000), (300,), slack=0) == ""


def test_predict_can_be_quiet(sound, encoded, capsys):
    cut = encoded("a.flac", "flac")[:20_000]
    for verbose in (True, False):
        assert ksc.predict(sound.model, cut, guess=True, verbose=verbose)[0].label
        assert ("breaks off" in capsys.readouterr().err) == verbose
