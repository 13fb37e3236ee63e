"""The detectors' word lists, which are TOML files in data/."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_wordlists(name: str) -> dict[str, Any]:
    path = Path(__file__).parent / "data" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
