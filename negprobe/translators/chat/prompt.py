"""What a chat model is asked."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from negprobe.errors import NegprobeError, suggestion
from negprobe.files import user_path
from negprobe.languages import NAMES, Pair
from negprobe.reading.text import read_lines
from negprobe.wordlists import WordLists

_DATA = WordLists(Path(__file__).with_name("prompt.toml"))
_SOURCE = "{source}"
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]+)\}")
# What is meant as one of ours. Others stay, as in "Keep placeholders such as {name}".
_LIKE_OURS = re.compile(r"(?i)source|target|src|tgt|trg|lang")
_PLACEHOLDERS = ("source", "source_language", "target_language")


@dataclass(frozen=True)
class Prompt:
    text: str
    """The languages are filled in, and `{source}` stands for the sentence."""
    is_default: bool

    @classmethod
    def of(cls, given: str | os.PathLike[str] | None, pair: Pair) -> "Prompt":
        """Make the prompt from the value of --prompt, which is a text, a file or None."""
        codes = {"source_language": pair.source, "target_language": pair.target}

        def fill(placeholder: re.Match[str]) -> str:
            name = placeholder[1]
            if name in codes:
                return _required_name(codes[name])
            if name != "source" and _LIKE_OURS.search(name):
                raise NegprobeError(
                    f"--prompt has the unknown placeholder {placeholder[0]}"
                    f"{suggestion(name, _PLACEHOLDERS)}; use {{source}}, {{source_language}} "
                    "and {target_language}"
                )
            return placeholder[0]

        text = _DATA["default"] if given is None else _read(given, pair)
        return cls(_PLACEHOLDER.sub(fill, text), given is None)

    def asking_for(self, sentence: str) -> str:
        return self.text.replace(_SOURCE, sentence)


def language_name(code: str) -> str | None:
    return NAMES.get(code) or _DATA.table("names").get(code)


def _required_name(code: str) -> str:
    if name := language_name(code):
        return name
    raise NegprobeError(
        f"negprobe knows no name for the language {code!r}; give a --prompt that spells it out"
    )


def _read(given: str | os.PathLike[str], pair: Pair) -> str:
    if isinstance(given, str) and _SOURCE in given:
        return given
    file = user_path(given)
    if not os.path.exists(file):  # noqa: PTH110 (can't raise)
        raise NegprobeError(
            "--prompt is neither a file nor a text with {source}; "
            "put {source} where the sentence goes, or check the file's name"
        )
    text = "\n".join(read_lines(file, [pair.source, pair.target])).strip("\n")
    if _SOURCE not in text:
        raise NegprobeError(f"the prompt in {file} lacks {_SOURCE}; put it where the sentence goes")
    return text
