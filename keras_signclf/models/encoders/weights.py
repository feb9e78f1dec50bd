"""Where pretrained weights come from. `docs/models.md` credits their makers."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...core.downloading import cache_folder, download
from ...core.errors import DownloadError, InputError, RefusedDownload
from ...core.hashing import sha256

_HUB_FILE = "model.safetensors"
_MEDIAPIPE = "https://storage.googleapis.com/mediapipe-assets"


@dataclass(frozen=True)
class Weights:
    """One published file.

    Attributes:
        name: What it is called in the cache, and in the folder that `SIGNCLF_WEIGHTS` names.
        digest: Its SHA-256.
        urls: Its addresses on one server, to be tried in turn.
        hub: Its repository and revision, if it is on Hugging Face.
    """

    name: str
    digest: str
    urls: tuple[str, ...]
    hub: tuple[str, str] | None = None

    @classmethod
    def on_hub(cls, repository: str, revision: str, digest: str) -> "Weights":
        """The weights of a model on Hugging Face."""
        url = f"https://huggingface.co/{repository}/resolve/{revision}/{_HUB_FILE}"
        name = repository.partition("/")[2] + ".safetensors"
        return cls(name, digest, (url,), (repository, revision))

    @classmethod
    def from_mediapipe(
        cls, name: str, digest: str, generation: int, newer_folder: str, newer_generation: int
    ) -> "Weights":
        """One of MediaPipe's files, at the addresses that its older and newer builds give."""
        older = f"{_MEDIAPIPE}/{name}?generation={generation}"
        newer = f"{_MEDIAPIPE}/{newer_folder}/{name}?generation={newer_generation}"
        return cls(name, digest, (older, newer))

    def path_if(self, weights: str | None) -> Path | None:
        """The file for a factory's `weights="pretrained"`, or None for `weights=None`."""
        if weights not in ("pretrained", None):
            raise InputError(f'Expected `weights` to be "pretrained" or None, got {weights!r}.')
        return self.path() if weights else None

    def path(self) -> Path:
        """The checked file: from the folder in `SIGNCLF_WEIGHTS`, a cache, or a download."""
        folder = os.environ.get("SIGNCLF_WEIGHTS")
        own, cached = Path(folder or "", self.name), cache_folder() / self.name
        try:
            if folder and own.exists():
                return self._checked(own)
            if cached.exists() and sha256(cached) == self.digest:
                return cached
            return self._from_hub(cached, *self.hub) if self.hub else self._from_urls(cached)
        except DownloadError as error:
            place = own if folder else f"{self.name} in a folder that SIGNCLF_WEIGHTS names"
            raise DownloadError(f"{error} Get {self.urls[0]} and save it as {place}.") from error

    def _from_urls(self, target: Path) -> Path:
        for url in self.urls[:-1]:
            try:
                return self._download(url, target)
            except RefusedDownload:  # A server that cannot be reached is not asked twice.
                continue
        return self._download(self.urls[-1], target)

    def _from_hub(self, target: Path, repository: str, revision: str) -> Path:
        """The hub's client retries for minutes in silence, so it gives only cache and settings."""
        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(repository, _HUB_FILE, revision=revision)
        if isinstance(cached, str) and sha256(Path(cached)) == self.digest:
            return Path(cached)
        if hub.constants.HF_HUB_OFFLINE:
            raise DownloadError(f"Cannot download {self.name}: HF_HUB_OFFLINE is set.")
        patience = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 0)
        url = hub.hf_hub_url(repository, _HUB_FILE, revision=revision)
        return self._download(url, target, patience)

    def _download(self, url: str, target: Path, patience: float | None = None) -> Path:
        download(url, target, patience)
        return self._checked(target)

    def _checked(self, path: Path) -> Path:
        if sha256(path) != self.digest:
            raise RefusedDownload(f"{path} is not the published file: its SHA-256 differs.")
        return path
