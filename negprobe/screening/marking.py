"""Putting a screen's statuses on what a translator returned."""

from collections.abc import Mapping
from dataclasses import replace

from negprobe.protocols import Translation
from negprobe.screening.screen import Screen


def screened(translations: Mapping[str, Translation], screen: Screen) -> dict[str, Translation]:
    """`translations`, which are keyed by their sources, with the unusable ones marked."""
    lines = [
        (source, result.text) for source, result in translations.items() if result.status == "ok"
    ]
    marked = {
        source: replace(translations[source], status=status)
        for (source, _), status in zip(lines, screen.statuses(lines), strict=True)
        if status != "ok"
    }
    return {**translations, **marked}
