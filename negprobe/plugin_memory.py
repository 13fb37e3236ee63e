"""Telling a plugin's settings from what it notes down as it works, such as a cache or a counter."""

import dis
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from types import CodeType, FunctionType

_ENTRIES = ("detect", "perturb", "__call__", "__getattr__", "__getitem__", "__contains__")
_CONSTRUCTORS = {"__init__", "__post_init__", "__new__"}
_FILLING = {
    "add",
    "append",
    "appendleft",
    "clear",
    "extend",
    "insert",
    "pop",
    "setdefault",
    "update",
}
_ANY_OWNER = "*"


class Memory:
    """The variables and attributes that are written by `detect`, `perturb` or what they call."""

    def __init__(self, functions: Collection[FunctionType] = ()) -> None:
        self._assigned: set[tuple[str, str]] = set()
        self._filled: set[tuple[str, str]] = set()
        for function in _working(functions):
            for code in nested(function.__code__):
                self._read(function, code)

    def holds(self, owners: Collection[str], name: str, value: object) -> bool:
        """`owners` are the qualified names of the classes, function or module that have `name`."""
        places = {(owner, name) for owner in [*owners, _ANY_OWNER]}
        # On anything but a container, a method such as `insert` is no sign of a change.
        is_container = isinstance(value, dict | list | set | deque)
        return bool(places & self._assigned or (is_container and places & self._filled))

    def _read(self, function: FunctionType, code: CodeType) -> None:
        # All the steps of `self.cache[text] = ...` start at the same place in the source.
        expressions = defaultdict(list)
        for step in dis.get_instructions(code):
            start = step.positions and (step.positions.lineno, step.positions.col_offset)
            expressions[start].append(step)
        own = function.__code__
        for steps in expressions.values():
            owner = own.co_qualname.rpartition(".")[0]
            place = None
            for step in steps:
                name, operation = str(step.argval), step.opname
                if operation in {"LOAD_GLOBAL", "STORE_GLOBAL"}:
                    place = function.__module__, name
                    owner = owner if name == "type" else _ANY_OWNER
                elif operation.startswith(("LOAD_FAST", "LOAD_DEREF", "STORE_DEREF")):
                    place = own.co_qualname, name
                    if isinstance(step.argval, str) and name not in {"self", "cls"}:
                        owner = ""
                elif operation == "STORE_SUBSCR" or ("LOAD" in operation and name in _FILLING):
                    self._filled.update([place] if place else [])
                elif operation in {"LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"}:
                    place = owner, name
                if place and operation in {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"}:
                    self._assigned.add(place)


def nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions, classes and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _working(functions: Collection[FunctionType]) -> list[FunctionType]:
    """Calls are followed by name. What only a constructor or the user calls makes settings."""
    called: set[str] = set()
    working: list[FunctionType] = []
    while found := [
        function
        for function in functions
        if function not in working
        and function.__name__ not in _CONSTRUCTORS
        and (function.__name__ in called or function.__name__.startswith(_ENTRIES))
    ]:
        working += found
        for function in found:
            for code in nested(function.__code__):
                called.update(code.co_names, code.co_freevars)
    return working
