"""Public sample data, fetched from its makers at a fixed commit."""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path

from ..core import progress
from ..core.downloading import cache_folder, download
from ..core.errors import DownloadError, InputError
from ..core.example import digest_of
from ..core.writing import replacing
from ..kinds import kind_of
from .listing import list_files


@dataclass(frozen=True)
class PublicSet:
    """A data set on GitHub.

    `digest` covers the names and bytes of the files of `kind` in `folder`. GitHub does not
    promise that an archive's own bytes stay the same.
    """

    url: str
    folder: str
    kind: str
    digest: str
    credit: str
    options: str = ""


def _archive(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.zip"


SETS = {
    "fsdd": PublicSet(
        _archive(
            "Jakobovski/free-spoken-digit-dataset", "26eb9aaf76e81b692f806f9140c2d2777410d7a1"
        ),
        "recordings",
        "sound",
        "1801eae019c063377d98f831d3f93574f259475df7332bb0e3d1b080fb5e6959",
        "The Free Spoken Digit Dataset, by its contributors. CC BY-SA 4.0.",
        r"--labels '^(\d)_' --groups '_([a-z]+)_'",
    ),
    "esc10": PublicSet(
        _archive("karolpiczak/ESC-10", "553c8f1743b9dba6b282e1323c3ca8fa76923448"),
        ".",
        "sound",
        "98dcfc5c90c324e1413fa1975dced99302ebae952bbdfa05a0381f4d07300269",
        "ESC-10, by Karol Piczak (doi:10.1145/2733373.2806390). CC BY 3.0; see its README.txt.",
        r"--groups '^\d-(\d+)'",
    ),
    "sign-digits": PublicSet(
        _archive(
            "ardamavi/Sign-Language-Digits-Dataset", "4b09433ef9d5c60602e8805bb54b8aa2428527f8"
        ),
        "Dataset",
        "picture",
        "30d0ee3c8599928f6f98281a33826ca56fa9382069785bea8716221a344b606f",
        "Sign Language Digits, by Arda Mavi and Zeynep Dikle (arXiv:2011.08927). Apache 2.0.",
    ),
}


def fetch_set(name: str) -> Path:
    """Downloads a set once, checks it, and returns its folder."""
    if name not in SETS:
        raise InputError(f'There is no sample set "{name}". Choose from: {", ".join(SETS)}.')
    public, root = SETS[name], cache_folder() / "data" / name
    if not root.exists():
        _download_set(public, root)
    elif content_digest(root / public.folder, public.kind) != public.digest:
        raise InputError(f"{root} has changed since it was fetched. Move it away and retry.")
    progress.note(public.credit)
    if public.options:
        progress.note(f"Train on it with: {public.options}")
    return root / public.folder


def content_digest(folder: Path, kind: str) -> str:
    """The SHA-256 of the names and bytes of all files of one kind."""
    files = [file for file in list_files(folder) if kind_of(file.source) == kind]
    digests = sorted(("/".join(file.place), digest_of(file.source)) for file in files)
    listing = "".join(f"{digest}  {name}\n" for name, digest in digests)
    return hashlib.sha256(listing.encode()).hexdigest()


def _download_set(public: PublicSet, root: Path) -> None:
    archive = root.with_suffix(".zip")
    download(public.url, archive)
    try:
        with replacing(root) as draft, zipfile.ZipFile(archive) as files:
            files.extractall(draft)
            wrapper = next(draft.iterdir())  # GitHub puts all files in one folder.
            for entry in list(wrapper.iterdir()):
                entry.rename(draft / entry.name)
            wrapper.rmdir()
            folder = draft / public.folder
            if not folder.is_dir() or content_digest(folder, public.kind) != public.digest:
                raise zipfile.BadZipFile("its files differ from the published ones")
    except zipfile.BadZipFile as error:
        raise DownloadError(f"Cannot use {public.url}: {error}. Try again later.") from error
    finally:
        archive.unlink()
