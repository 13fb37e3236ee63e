"""The hash by which a signature tells one version of a detector or perturbation from another."""

import dis
import hashlib
import inspect
import os
import re
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from negprobe.files import text_hash
from negprobe.plugin_files import BUILT_IN, PluginFiles, path_hash
from negprobe.plugin_memory import Memory, nested

_DEEPEST = 60
_SETS = {"set", "frozenset"}
_LIKE_A_PATH = re.compile(r"(?=.*\w)[^\n]*([/\\][^\n]*|\.\w{1,12})")
_LONGEST_PATH = 1_000
_PATTERN_PIECE = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|P<\w+>)|.", re.DOTALL
)


def plugin_hash(plugin: object) -> str:
    """Twelve hex digits for a plugin's code, its data and its settings.

    They cover the user's modules and packages that it uses, the values that its attributes and
    its code refer to, and the contents of the files that those name. An installed library counts
    by name only. What the plugin writes while it works, such as a cache, is left out.
    """
    # What the plugin writes is known only once all its functions have been found.
    survey = _Description(plugin, Memory())
    if survey.functions:
        return _Description(plugin, Memory(survey.functions)).hash
    return survey.hash


class _Description:
    """Turns values into text that holds no address, location or order that depends on a seed."""

    def __init__(self, plugin: object, memory: Memory) -> None:
        self._memory = memory
        self._files = PluginFiles(str(type(plugin).__module__))
        # Each value is kept beside its text, so that no other can take its id.
        self._described: dict[int, tuple[object, str]] = {}
        self._definitions: deque[type | FunctionType] = deque()
        self._compiled: dict[str, set[CodeType]] = {}
        self._depth = 0
        self.functions: list[FunctionType] = []
        state = self._text(plugin)
        # Classes and functions refer to each other in circles, so they are described one by one.
        definitions = set()
        while self._definitions:
            one = self._definitions.popleft()
            with suppress(Exception):
                parts = self._class(one) if isinstance(one, type) else self._globals(one)
                definitions.add(repr([one.__qualname__, parts]))
        self.hash = text_hash(
            ascii([state, sorted(definitions), sorted(self._files.hashes.values())])
        )

    def _text(self, value: object) -> str:
        kind = type(value)
        if value is None or kind in (bool, float, complex):
            return repr(value)
        if type(value) is int:
            return hex(value)
        if type(value) is str:
            is_path = len(value) < _LONGEST_PATH and _LIKE_A_PATH.fullmatch(value)
            return (is_path and path_hash(Path(value))) or ascii(value)
        if id(value) not in self._described:
            if self._depth > _DEEPEST:
                return kind.__qualname__
            self._described[id(value)] = value, kind.__qualname__
            self._depth += 1
            # A lock, a connection or an object that raises is known by its type alone.
            with suppress(Exception):
                self._described[id(value)] = value, text_hash(ascii(self._parts(value)))
            self._depth -= 1
        return self._described[id(value)][1]

    def _parts(self, value: Any) -> object:
        kind = type(value)
        if issubclass(kind, type | FunctionType):
            return self._definition(value)
        if issubclass(kind, ModuleType):
            self._files.add(value.__name__)
            return value.__name__
        if kind in (bytes, bytearray):
            return hashlib.sha256(value.replace(b"\r\n", b"\n")).hexdigest()
        if kind is defaultdict:
            # Looking a key up adds it, with an empty value.
            return self._contents({key: one for key, one in value.items() if one})
        if kind in (list, tuple, set, frozenset, dict, Counter, MappingProxyType):
            return [kind.__name__, self._contents(value)]
        if issubclass(kind, Path):
            return path_hash(value) or value.name
        if issubclass(kind, Enum):
            return [self._text(kind), value.name, self._text(value.value)]
        if kind is re.Pattern:
            return [_with_sorted_choices(str(value.pattern)), value.flags]
        if kind in (MethodType, BuiltinMethodType):
            return self._method(value)
        if kind is property:
            return self._text((value.fget, value.fset))
        if kind is cached_property:
            return self._text(value.func)
        if not self._is_users(kind):
            return [self._text(kind), self._library_state(value)]
        return [self._text(kind), self._contents(value), self._attributes(value)]

    def _contents(self, value: object) -> object:
        if isinstance(value, dict | MappingProxyType):
            # Sorted, since a table that was built from a set has the order of the hash seed.
            return sorted((self._text(key), self._text(one)) for key, one in list(value.items()))
        if isinstance(value, set | frozenset):
            return sorted(map(self._text, value))
        if isinstance(value, list | tuple | deque):
            return [self._text(one) for one in value]
        return str.__repr__(value) if isinstance(value, str) else None

    def _method(self, method: Any) -> object:
        # A library's function may be a method of a hidden object, as `random.shuffle` is.
        name, owner = method.__name__, method.__self__
        modules = [sys.modules.get(kind.__module__) for kind in type(owner).__mro__]
        is_exported = any(getattr(one, "__dict__", {}).get(name) is method for one in modules)
        if is_exported and not self._is_users(type(owner)):
            return name
        return [name, self._text((getattr(method, "__func__", None), owner))]

    def _library_state(self, value: Any) -> object:
        if value is os.environ:
            return None
        if hasattr(type(value), "detach") and hasattr(type(value), "numpy"):
            return self._text(value.detach().cpu().float().numpy())  # a tensor pickles its address
        if hasattr(value, "__wrapped__"):
            return self._text(value.__wrapped__)
        # What pickle would save: a library leaves its handles and many of its caches out of that.
        saved = value.__reduce_ex__(4)
        if isinstance(saved, str):
            return saved
        return [self._text(list(one) if isinstance(one, Iterator) else one) for one in saved[1:]]

    def _attributes(self, value: object) -> object:
        classes = type(value).__mro__
        members = {name: one for kind in reversed(classes) for name, one in vars(kind).items()}
        attributes = dict(
            object.__getattribute__(value, "__dict__") if "__dict__" in members else {}
        )
        for name, member in members.items():
            if isinstance(member, MemberDescriptorType):
                with suppress(AttributeError):
                    attributes[name] = member.__get__(value)
        constructors = [vars(kind).get("__init__") for kind in classes]
        codes = [one.__code__ for one in constructors if isinstance(one, FunctionType)]
        parameters = {name for code in codes for name in inspect.getargs(code).args}
        owners = [kind.__qualname__ for kind in classes]
        makes_sets = any(map(_makes_a_set, codes))
        parts = []
        for name, one in sorted(attributes.items()):
            if name.lstrip("_") not in parameters:
                is_cached = isinstance(members.get(name), cached_property)
                if is_cached or self._memory.holds(owners, name, one):
                    continue
                # Words that went through a set, as in tuple(set(words)), are in no fixed order.
                if makes_sets and type(one) in (list, tuple) and set(map(type, one)) == {str}:
                    one = sorted(one)
            parts.append((name, self._text(one)))
        return parts

    def _is_users(self, definition: Any) -> bool:
        return not self._files.is_library(_module_of(definition))

    def _definition(self, one: Any) -> object:
        module = _module_of(one)
        is_function = isinstance(one, FunctionType)
        if not self._is_users(one):
            # Where a library keeps a thing changes between versions, so only the name counts.
            return [
                one.__qualname__,
                self._text(vars(one).get("__wrapped__") if is_function else None),
            ]
        self._files.add(module)
        # The files of the built-in plugins say all, since they load nothing from elsewhere.
        if module.partition(".")[0] in BUILT_IN:
            return one.__qualname__
        self._definitions.append(one)
        if not is_function:
            return one.__qualname__
        self.functions.append(one)
        code = one.__code__
        positional = reversed(code.co_varnames[: code.co_argcount])
        bound = dict(zip(positional, reversed(one.__defaults__ or ()), strict=False))
        bound |= one.__kwdefaults__ or {}
        for name, cell in zip(code.co_freevars, one.__closure__ or (), strict=True):
            with suppress(ValueError):  # the cell is still empty
                bound[name] = cell.cell_contents
        place = code.co_firstlineno if self._is_as_in_file(one) else self._instructions(code)
        return [code.co_qualname, place, self._named([code.co_qualname], bound)]

    def _is_as_in_file(self, function: FunctionType) -> bool:
        """False in a notebook or script, and for a module that was edited after its import."""
        name = function.__code__.co_filename
        if _module_of(function) == "__main__":
            return False
        if name not in self._compiled:
            self._compiled[name] = set()
            with suppress(OSError, SyntaxError, ValueError):
                module = compile(Path(name).read_bytes(), name, "exec", dont_inherit=True)
                self._compiled[name] = set(nested(module))
        return function.__code__ in self._compiled[name]

    def _instructions(self, function: CodeType) -> object:
        parts = []
        for code in nested(function):
            constants = [self._text(one) for one in code.co_consts if not isinstance(one, CodeType)]
            names = [code.co_names, code.co_varnames, code.co_freevars]
            parts.append([code.co_code, code.co_exceptiontable, names, constants])
            for step in dis.get_instructions(code):
                if step.opname == "IMPORT_NAME":
                    for name in code.co_names:
                        self._files.add(f"{step.argval}.{name}")
        return parts

    def _class(self, kind: type) -> object:
        members = {
            name: one
            for name, one in vars(kind).items()
            # Python and its tools add members of these forms, some of them only on first use.
            if not name.startswith(("__", "_abc_")) or isinstance(one, FunctionType)
        }
        return [self._text(kind.__bases__), self._named([kind.__qualname__], members)]

    def _globals(self, function: FunctionType) -> object:
        """The global values that a function names, and the files that it names."""
        codes = list(nested(function.__code__))
        names = {name for code in codes for name in code.co_names}
        loaded = {
            step.argval
            for code in codes
            for step in dis.get_instructions(code)
            if step.opname in {"LOAD_GLOBAL", "LOAD_NAME"}
        }
        used = {name: one for name, one in function.__globals__.items() if name in loaded}
        parts = [self._named([function.__module__], used)]
        modules = [one for one in used.values() if isinstance(one, ModuleType)]
        for module in modules:
            if not self._files.is_library(module.__name__):
                members = {name: one for name, one in vars(module).items() if name in names}
                inner = {name: one for name, one in members.items() if isinstance(one, ModuleType)}
                modules += [one for one in inner.values() if one not in modules]
                values = {name: one for name, one in members.items() if name not in inner}
                parts.append(self._named([module.__name__], values))
        texts = [one for code in codes for one in code.co_consts if isinstance(one, str)]
        texts += [one for one in used.values() if isinstance(one, str)]
        # A list that is loaded on first use is in no variable yet, but its name is in the code.
        home = function.__globals__.get("__file__")
        for text in texts:
            beside = home and text.strip("./") and path_hash(Path(home).parent / text)
            parts.append(beside or self._text(text))
        return parts

    def _named(self, owners: Collection[str], values: Mapping[str, object]) -> object:
        return [
            (name, self._text(values[name]))
            for name in sorted(values)
            if not self._memory.holds(owners, name, values[name])
        ]


def _module_of(definition: Any) -> str:
    """A decorator copies `__module__` from what it wraps, so a function's globals are asked."""
    if isinstance(definition, FunctionType):
        return str(definition.__globals__.get("__name__"))
    return str(definition.__module__)


def _with_sorted_choices(pattern: str) -> str:
    """A pattern is often joined from a set of words, so that (no|not) may be (not|no) next time."""
    groups = [[""]]
    for piece in _PATTERN_PIECE.findall(pattern):
        if piece == "|":
            groups[-1].append("")
        elif piece == ")" and len(groups) > 1:
            choices = groups.pop()
            groups[-1][-1] += "|".join(sorted(choices)) + piece
        else:
            groups[-1][-1] += piece
            if piece.startswith("("):
                groups.append([""])
    return "".join("|".join(sorted(choices)) for choices in groups)


def _makes_a_set(function: CodeType) -> bool:
    return any(
        step.opname == "BUILD_SET" or (step.opname == "LOAD_GLOBAL" and step.argval in _SETS)
        for code in nested(function)
        for step in dis.get_instructions(code)
    )
