"""The hash by which a signature tells one version of a detector or perturbation from another."""

import hashlib
import inspect
import os
import random
import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from negprobe.files import text_hash
from negprobe.plugins.functions import FunctionDetector
from negprobe.plugins.rules import RuleDetector
from negprobe.runs.plugin_files import BUILT_IN, PluginFiles

_DEEPEST = 40


def plugin_hash(plugin: object) -> str:
    """Twelve hex digits for a plugin's files, its code and the values that it holds.

    An installed library counts by name only. Take the hash before the plugin is used: a cache that
    it fills is one of its values, since a needless change of hash does less harm than a missed one.
    """
    if type(plugin) is RuleDetector:
        # The description has what the file leaves to the built-in one for its language.
        return text_hash(ascii([plugin.content, plugin.language]))
    home = type(plugin).__module__
    if type(plugin) is FunctionDetector:
        plugin = plugin.function
        home = getattr(getattr(plugin, "func", plugin), "__module__", None) or "__main__"
    description = _Description(PluginFiles(home))
    values = description.of(plugin)
    return text_hash(ascii([values, sorted(description.files.hashes.values())]))


class _Description:
    """Turns values into text that holds no address, location or order that depends on a seed."""

    def __init__(self, files: PluginFiles) -> None:
        self.files = files
        # Each value is kept beside its text, so that no other can take its id.
        self._seen: dict[int, tuple[object, str]] = {}

    def of(self, value: object, depth: int = 0) -> str:
        if id(value) not in self._seen:
            # A value that refers back to itself, or that can't be read, is known by its type.
            self._seen[id(value)] = value, type(value).__qualname__
            if depth < _DEEPEST:
                with suppress(Exception):
                    self._seen[id(value)] = value, self._text(value, depth)
        return self._seen[id(value)][1]

    def _text(self, value: object, depth: int) -> str:
        if isinstance(value, str | Path):
            # A word list that is loaded on first use is only a file's name until then.
            is_file = self.files.add_data(Path(value))
            return ascii(Path(value).name if is_file else str(value))
        if value is None or isinstance(value, int | float | bytes):
            return repr(value)
        parts = [self.of(part, depth + 1) for part in self._parts(value)]
        return text_hash(ascii(sorted(parts) if isinstance(value, Set | Mapping) else parts))

    def _parts(self, value: Any) -> list[object]:
        match value:
            case list() | tuple() | Set():
                return list(value)
            case Mapping():
                return [] if value is os.environ else list(value.items())
            case re.Pattern():
                # A pattern is often joined from a set, so (no|not) may be (not|no) next time.
                return [sorted(re.findall(r"\w+|\W", str(value.pattern))), value.flags]
            case np.ndarray() if value.dtype != object:
                return [hashlib.sha256(value.tobytes()).digest()]
            case random.Random():
                return []
            case ModuleType():
                self.files.add(value.__name__)
                return [value.__name__]
            case CodeType():
                return [value.co_code, value.co_names, value.co_consts]
            case MethodType():
                return [value.__func__, value.__self__]
            case partial():
                return [value.func, value.args, value.keywords]
            case property():
                return [value.fget]
            case cached_property():
                return [value.func]
            case type() | FunctionType():
                return [value.__qualname__, *self._definition(value)]
        if inspect.unwrap(value) is not value:
            return [inspect.unwrap(value)]
        if self.files.is_library(type(value).__module__):
            # What pickle would save: a library leaves its handles and caches out of that.
            return [type(value), *value.__reduce_ex__(4)[1:3]]
        return [type(value), dict(self._attributes(value))]

    def _definition(self, definition: Any) -> list[object]:
        """Code is described as well as its file, since a notebook's has no file."""
        self.files.add(definition.__module__)
        if not self._is_users(definition):
            return []
        if isinstance(definition, type):
            members = {
                name: member
                for name, member in vars(definition).items()
                if not name.startswith(("__", "_abc_")) or isinstance(member, FunctionType)
            }
            return [definition.__bases__, members]
        code, namespace = definition.__code__, definition.__globals__
        for constant in code.co_consts:
            if isinstance(constant, str):
                self.files.add_data(Path(code.co_filename).parent / constant)
        used = {name: namespace[name] for name in sorted(set(_names(code)) & set(namespace))}
        closure = [cell.cell_contents for cell in definition.__closure__ or ()]
        return [code, definition.__defaults__, definition.__kwdefaults__, closure, used]

    def _attributes(self, value: object) -> Iterator[tuple[str, object]]:
        """What a built-in plugin holds privately is made from its files."""
        kind = type(value)
        slots = [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]
        for name in [*getattr(value, "__dict__", {}), *slots]:
            is_cached = isinstance(getattr(kind, name, None), cached_property)
            if not is_cached and (self._is_users(kind) or not name.startswith("_")):
                yield name, getattr(value, name, None)

    def _is_users(self, definition: Any) -> bool:
        """The files of the built-in plugins say all about them."""
        module = definition.__module__
        return module.partition(".")[0] not in BUILT_IN and not self.files.is_library(module)


def _names(code: CodeType) -> Iterator[str]:
    """The global names that a function and the functions inside it may use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
