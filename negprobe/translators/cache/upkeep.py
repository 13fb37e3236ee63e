"""Showing and clearing the cache folder."""

import shutil
from contextlib import closing
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.files import cache_folder
from negprobe.translators.cache.database import FILE, Store
from negprobe.translators.derived import ASSEMBLED, CONVERTED

ANSWERS = "translations and judges' answers"
_JUDGE = "judge:"
"""An inference model's description starts with this."""

# Only what negprobe makes is named, since NEGPROBE_CACHE may be a folder that holds more.
_PARTS = {
    ANSWERS: [FILE],
    "damaged caches": [f"{FILE}.damaged-*"],
    "converted models": [
        f"{folder}/{'[0-9a-f]' * 12}" for folder in [CONVERTED, ASSEMBLED, "hashes"]
    ],
    "Sockeye environments": ["sockeye-[0-9].*"],
}


def sizes() -> dict[str, int]:
    return {part: sum(map(_size, _paths(part))) for part in _PARTS}


def translators() -> list[tuple[str, str, int]]:
    """List the key, signature and number of entries of each translator and each judge."""
    if not _paths(ANSWERS):
        return []
    with closing(Store(cache_folder() / FILE)) as store:
        return store.counts()


def contents(description: str) -> str:
    """Say what the cache holds under one of the descriptions that `translators` gives."""
    return "answers" if description.startswith(_JUDGE) else "translations"


def clear(everything: bool) -> None:
    """Delete what models answered, or everything. A run that is going on starts a new file."""
    for part in _PARTS if everything else [ANSWERS, "damaged caches"]:
        for path in _paths(part):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def forget(key: str) -> None:
    unknown = NegprobeError(
        f"the cache has no translator or judge {key!r}; see the keys in negprobe cache"
    )
    if not _paths(ANSWERS):
        raise unknown
    with closing(Store(cache_folder() / FILE)) as store:
        if not store.has(key):
            raise unknown
        store.forget(key)
        store.shrink()


def _paths(part: str) -> list[Path]:
    return [path for pattern in _PARTS[part] for path in cache_folder().glob(pattern)]


def _size(path: Path) -> int:
    return sum(file.lstat().st_size for file in (path.rglob("*") if path.is_dir() else [path]))
