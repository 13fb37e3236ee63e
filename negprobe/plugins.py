"""Finding each kind of plugin: by entry point, `module:attribute` or object."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import entry_points
from itertools import islice
from typing import Any, cast

from negprobe.errors import NegprobeError, first_line, unknown
from negprobe.protocols import Detection, Detector, ItemMaker, ModelSpec, Perturbation, Translator

_DETECTION_BATCH = 512


def registered(group: str) -> list[str]:
    return sorted(entry_points(group=f"negprobe.{group}").names)


def detectors_by_language() -> dict[str, list[str]]:
    """Detectors register as LANGUAGE.NAME, such as `ja.trinh2021`."""
    found: dict[str, list[str]] = {}
    for entry in registered("detectors"):
        language, _, name = entry.partition(".")
        found.setdefault(language, []).append(name or "default")
    return found


def load_perturbation(choice: str | Perturbation) -> Perturbation:
    if isinstance(choice, str) and ":" not in choice:
        choice = _entry("perturbations", choice, "perturbation")
    return cast(Perturbation, _instance(choice, Perturbation))


def load_detector(choice: str | Detector, language: str) -> Detector:
    if isinstance(choice, str) and ":" not in choice:
        available = detectors_by_language()
        if language not in available:
            raise NegprobeError(
                f"no detector for the language {language!r}; there are some for "
                f"{', '.join(available)}, or pass --detector module:attribute"
            )
        if choice not in available[language]:
            raise unknown(f"{language} detector", choice, available[language])
        entry = f"{language}.{choice}"
        choice = _entry("detectors", entry if entry in registered("detectors") else language, "")
    return cast(Detector, _instance(choice, Detector))


def load_item_maker(language: str) -> ItemMaker | None:
    """Item makers register under the code of their language."""
    if language not in registered("items"):
        return None
    return cast(ItemMaker, _instance(_entry("items", language, "item maker"), ItemMaker))


def detect_all(detector: Detector, texts: Iterable[str]) -> Iterator[Detection]:
    """A detection for each text, made in batches if the detector works in them."""
    detect_batch = getattr(detector, "detect_batch", None)
    if detect_batch is None:
        yield from map(detector.detect, texts)
        return
    waiting = iter(texts)
    while batch := list(islice(waiting, _DETECTION_BATCH)):
        detections = list(detect_batch(batch))
        if len(detections) != len(batch):
            raise NegprobeError(
                f"{plugin_name(detector)} gave {len(detections)} detections for {len(batch)} "
                "texts; it must give one for each"
            )
        yield from detections


def load_backend(name: str) -> Callable[[ModelSpec], Translator]:
    backend = imported(name) if ":" in name else _entry("translators", name, "back end")
    return cast(Callable[[ModelSpec], Translator], backend)


def plugin_name(choice: object) -> str:
    """What rows and signatures call a plugin."""
    if isinstance(choice, str):
        return choice
    kind = choice if isinstance(choice, type) else type(choice)
    return str(getattr(choice, "name", kind.__name__))


def _entry(group: str, name: str, what: str) -> Any:
    entries = entry_points(group=f"negprobe.{group}")
    if name not in entries.names:
        raise unknown(what, name, entries.names)
    return entries[name].load()


def imported(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise NegprobeError(
            f"can't import {name!r} ({first_line(error)}); check the name and PYTHONPATH"
        ) from error


def _instance(choice: object, protocol: type) -> object:
    plugin = imported(choice) if isinstance(choice, str) else choice
    if isinstance(plugin, type):
        plugin = plugin()
    if not isinstance(plugin, protocol):
        raise NegprobeError(
            f"{plugin_name(choice)} is not a {protocol.__name__}; see negprobe.protocols"
        )
    return plugin
