"""What negprobe knows about models: recommended, known bad, and built in."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from negprobe.files import ASSETS


@dataclass(frozen=True)
class Entry:
    model: str
    prefix: str | None = None


@dataclass(frozen=True)
class Catalogue:
    pairs: dict[str, Entry]
    known_bad: dict[str, str]
    check_sentences: dict[str, list[str]]
    nllb_codes: dict[str, str]


@cache
def catalogue() -> Catalogue:
    data = tomllib.loads((ASSETS / "catalogue.toml").read_text(encoding="utf-8"))
    pairs = {pair: Entry(**entry) for pair, entry in data["pairs"].items()}
    return Catalogue(pairs, data["known_bad"], data["check_sentences"], data["nllb_codes"])


def builtin_models() -> dict[str, Path]:
    return {file.parent.name: file.parent for file in sorted(ASSETS.glob("models/*/config.json"))}
