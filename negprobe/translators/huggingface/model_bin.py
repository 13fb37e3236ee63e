"""What the model.bin of a CTranslate2 folder says about its model, read without its weights.

CTranslate2 tells none of this before it has loaded the model, and most of it not even then.
"""

import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

_DTYPES = ("float32", "int8", "int16", "int32", "float16", "bfloat16")
# Earlier versions of the format don't say what type a variable has.
_FIRST_VERSION = 4
_ATTENTION = re.compile(r"decoder/layer_\d+/self_attention/linear_1/weight")


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    dtype: str
    is_set: bool
    """Whether it is a flag that is on."""


@dataclass(frozen=True)
class Header:
    kind: str
    variables: dict[str, Variable]

    def flag(self, name: str, default: bool = False) -> bool:
        return self.variables[name].is_set if name in self.variables else default

    @property
    def is_seq2seq(self) -> bool:
        return self.kind in {"TransformerSpec", "TransformerBase", "TransformerBig"}

    @property
    def projection(self) -> Variable:
        """The output layer, which has a row for each entry of the target vocabulary."""
        return self.variables["decoder/projection/weight"]

    @property
    def attention_widths(self) -> list[int]:
        """How many numbers a token's key has in each layer of the decoder, over all heads."""
        outputs = (value for name, value in self.variables.items() if _ATTENTION.fullmatch(name))
        return [output.shape[1] for output in outputs]

    @property
    def positions(self) -> int | None:
        table = self.variables.get("encoder/position_encodings/encodings")
        return table.shape[0] if table else None


def read_header(folder: Path) -> Header:
    """A file that is cut short or in another format is a ValueError."""
    with (folder / "model.bin").open("rb") as file:
        try:
            return _read(file)
        except (struct.error, LookupError, UnicodeError) as error:
            raise ValueError("its model.bin is cut short or damaged") from error


def _read(file: BinaryIO) -> Header:
    def number(code: str) -> int:
        return int(struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0])

    def text() -> str:
        return file.read(number("H"))[:-1].decode()

    if number("I") < _FIRST_VERSION:
        raise ValueError("its model.bin is from CTranslate2 1, or damaged")
    kind, _revision, variables = text(), number("I"), {}
    for _ in range(number("I")):
        name = text()
        shape = tuple(number("I") for _ in range(number("B")))
        dtype, size = _DTYPES[number("B")], number("I")
        is_flag = not shape and size == 1
        variables[name] = Variable(shape, dtype, is_flag and bool(number("B")))
        file.seek(0 if is_flag else size, os.SEEK_CUR)
    for _ in range(number("I")):
        alias, name = text(), text()
        variables[alias] = variables[name]
    return Header(kind, variables)
