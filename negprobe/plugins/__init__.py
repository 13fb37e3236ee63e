"""Finding each kind of plugin: by entry point, `module:attribute`, object or language file."""

import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import entry_points
from itertools import islice
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from negprobe.errors import NegprobeError, first_line, unknown
from negprobe.files import user_path
from negprobe.languages import descriptions
from negprobe.plugins.functions import DetectorFunction, FunctionDetector
from negprobe.plugins.language_files import read_language_file
from negprobe.plugins.rules import RuleDetector
from negprobe.protocols import Detection, Detector, ItemMaker, ModelSpec, Perturbation, Translator

DetectorChoice = str | os.PathLike[str] | Detector | DetectorFunction
"""A name, `module:attribute`, the path of a language file, a detector or a function."""

_DETECTION_BATCH = 512


def registered(group: str) -> list[str]:
    return sorted(entry_points(group=f"negprobe.{group}").names)


def detectors_by_language() -> dict[str, list[str]]:
    """Detectors register as LANGUAGE.NAME, such as `ja.trinh2021`. A built-in file need not."""
    found = {language: ["default"] for language in descriptions.WITH_RULES}
    for entry in registered("detectors"):
        language, _, name = entry.partition(".")
        found[language] = sorted({*found.get(language, []), name or "default"})
    return dict(sorted(found.items()))


def has_default_detector(language: str) -> bool:
    return "default" in detectors_by_language().get(language, [])


def load_perturbation(choice: str | Perturbation) -> Perturbation:
    if isinstance(choice, str) and ":" not in choice:
        choice = _entry("perturbations", choice, "perturbation")
    return cast(Perturbation, _instance(choice, Perturbation))


def load_detector(choice: DetectorChoice, language: str) -> Detector:
    """A language file also describes its language, until another detector is loaded for that."""
    detector = _detector(choice, language)
    if isinstance(detector, RuleDetector):
        descriptions.use(detector.language)
    else:
        descriptions.use(descriptions.built_in(language))
    return detector


def lacks_detector(choice: DetectorChoice, language: str) -> bool:
    """Say whether the default is asked for in a language that has no detector."""
    return choice == "default" and language not in detectors_by_language()


def optional_detector(choice: DetectorChoice, language: str) -> Detector | None:
    return None if lacks_detector(choice, language) else load_detector(choice, language)


def _detector(choice: DetectorChoice, language: str) -> Detector:
    if file := _language_file(choice):
        return read_language_file(file, language)
    plugin: object = choice
    if isinstance(choice, str):
        plugin = imported(choice) if ":" in choice else _installed_detector(choice, language)
    if callable(plugin) and not isinstance(plugin, type | Detector):
        return FunctionDetector(plugin, plugin_name(choice))
    if isinstance(plugin, type):
        return _detector(plugin(), language)
    if not isinstance(plugin, Detector):
        raise NegprobeError(f"{plugin_name(choice)} is not a Detector; see negprobe.protocols")
    return plugin


def _language_file(choice: object) -> Path | None:
    is_named = isinstance(choice, str) and choice.lower().endswith(".toml")
    return user_path(cast(str, choice)) if is_named or isinstance(choice, os.PathLike) else None


def _installed_detector(name: str, language: str) -> object:
    """A detector that a package registers comes before the language's built-in file."""
    available = detectors_by_language()
    if language not in available:
        raise NegprobeError(
            f"no detector for the language {language!r}; there are some for "
            f"{', '.join(available)}, or pass --detector FILE.toml or module:attribute"
        )
    if name not in available[language]:
        raise unknown(f"{language} detector", name, available[language])
    entries = [f"{language}.{name}", *([language] if name == "default" else [])]
    for entry in entries:
        if entry in registered("detectors"):
            return _entry("detectors", entry, "detector")
    return read_language_file(descriptions.FOLDER / f"{language}.toml", language)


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
    if file := _language_file(choice):
        return file.name
    if isinstance(choice, str):
        return choice
    if isinstance(choice, FunctionType):
        return choice.__name__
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
