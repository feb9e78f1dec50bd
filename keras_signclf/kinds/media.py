"""Opening a sound or a video with FFmpeg."""

from typing import Any

import av

# Playlist formats are left out: they would make FFmpeg open other files and addresses.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,eac3,flac,flv,loas,matroska,mov,mp3,mpc,mpc8,mpeg,"
    "mpegts,nistsphere,ogg,rm,tak,tta,voc,w64,wav,wv"
)
# The releases of PyAV for Python 3.10 fail on a title that is not UTF-8, unless they are told.
_LENIENT_TAGS: Any = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}


def open_media(file: Any, **options: str) -> Any:
    """PyAV's container for an open file, with these options for FFmpeg."""
    return av.open(file, "r", options={"format_whitelist": _FORMATS, **options}, **_LENIENT_TAGS)
