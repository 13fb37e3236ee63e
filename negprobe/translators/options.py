"""What the user says about the translator.

An option is one line of `ModelKeywords`. The keyword of the public functions, the flag and its
help, the field of `ModelOptions` and the check of its value all come from that line.
"""

import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack

from negprobe import defaults
from negprobe.errors import NegprobeError, unknown
from negprobe.files import user_path
from negprobe.protocols import Translator
from negprobe.translators.model_files import is_sockeye, training_facts

if TYPE_CHECKING:
    from negprobe.reading.inputs import Sentences

DEVICES = ("auto", "cpu", "cuda")
DTYPES = ("float32", "float16", "bfloat16", "int8")
OWN_BACKENDS = ("ctranslate2", "sockeye", "transformers")

# The kinds of translator, as messages name them.
HUGGING_FACE = "a Hugging Face model"
CHAT = "a decoder-only model"
ENDPOINT = "an endpoint"
SOCKEYE = "a Sockeye model"
PLUGIN = "a plugin's back end"
PYTHON = "a Python translator"
COMMAND = "a command"
FILES = "a file of translations"
_BACKENDS = (HUGGING_FACE, CHAT, SOCKEYE, PLUGIN)
# Each of these options is a translator by itself.
_EXTERNAL = ("endpoint", "command", "translations")

Function = Callable[[list[str]], Iterable[str]]
Model = str | os.PathLike[str] | Translator | Function


@dataclass(frozen=True)
class Option:
    help: str
    default: object = None
    metavar: str | None = None
    flag_type: object = None
    """The type of the flag, where it takes less than the keyword does."""
    only: Collection[str] | None = None
    """The kinds of translator that take the option. The others refuse it."""
    choices: Collection[str] | None = None
    most: int | None = None
    """The option is a number from 1 to this."""


class ModelKeywords(TypedDict, total=False):
    """The keywords that choose a translator, in the order of `--help`."""

    model: Annotated[
        Model | None,
        Option(
            "A hub name (NAME@REVISION pins it), a Hugging Face, CTranslate2, PEFT or Sockeye "
            "folder, module:function, 'builtin', or a model of --endpoint. Default: the pair's "
            "recommended checkpoint.",
            flag_type=str | None,
        ),
    ]
    endpoint: Annotated[
        str | None,
        Option("An OpenAI-compatible server, such as http://localhost:8000/v1.", metavar="URL"),
    ]
    api_key_env: Annotated[
        str | None,
        Option(
            "The environment variable that holds the endpoint's key. Default: no key is sent.",
            metavar="VARIABLE",
            only=[ENDPOINT],
        ),
    ]
    concurrency: Annotated[
        int,
        Option(
            "The most requests that the endpoint gets at once.",
            default=32,
            only=[ENDPOINT],
            most=512,
        ),
    ]
    prompt: Annotated[
        str | os.PathLike[str] | None,
        Option(
            "What a chat model is asked, with {source}, {source_language} and {target_language}.",
            metavar="TEXT|FILE",
            flag_type=str | None,
            only=[CHAT, ENDPOINT],
        ),
    ]
    max_tokens: Annotated[
        int | None,
        Option(
            "The longest answer of a chat model, with its reasoning. Default: by the sentence.",
            only=[CHAT, ENDPOINT],
            most=1_000_000,
        ),
    ]
    backend: Annotated[
        str,
        Option(
            "What runs the model: auto, ctranslate2, transformers or sockeye.",
            default="auto",
            only=_BACKENDS,
        ),
    ]
    backend_option: Annotated[
        Mapping[str, object] | Sequence[str] | None,
        Option(
            "An option of a plugin's back end, or a field of the endpoint's requests. Repeatable.",
            metavar="NAME=VALUE",
            flag_type=list[str] | None,
            only=[PLUGIN, ENDPOINT],
        ),
    ]
    beam: Annotated[
        int,
        Option(
            "Beam size; 1 is greedy search, which chat models always use.",
            default=defaults.BEAM,
            only=[*_BACKENDS, ENDPOINT],
            most=64,
        ),
    ]
    device: Annotated[
        str, Option("auto, cpu or cuda.", default="auto", only=_BACKENDS, choices=DEVICES)
    ]
    dtype: Annotated[
        str,
        Option(
            "float32, or float16, bfloat16 or int8, which change some translations.",
            default="float32",
            only=[HUGGING_FACE, CHAT, PLUGIN],
            choices=DTYPES,
        ),
    ]
    no_cache: Annotated[bool, Option("Neither read nor write the cache.", default=False)]
    resume: Annotated[
        bool,
        Option("Reuse what an endpoint, command or function answered before.", default=False),
    ]
    keep_tokens: Annotated[bool, Option("Give the model tokenised input as it is.", default=False)]
    workers: Annotated[
        int | None,
        Option(
            "Translate in this many Ray workers, each with the model.",
            only=[*_BACKENDS, PYTHON],
            most=1024,
        ),
    ]
    ray_address: Annotated[
        str | None,
        Option(
            "The Ray cluster to use, or auto. Default: this machine alone.",
            metavar="ADDRESS",
            only=[*_BACKENDS, PYTHON],
        ),
    ]
    batch_size: Annotated[
        int | None,
        Option("Sentences in a batch. Default: the back end's.", only=_BACKENDS, most=4096),
    ]
    prefix: Annotated[
        str | None,
        Option(
            "What tells the model its task: a target token, T5's text, or a language code.",
            only=[HUGGING_FACE, SOCKEYE, PLUGIN],
        ),
    ]
    preprocess: Annotated[
        str | None,
        Option(
            "How a Sockeye model's text was split: chars, words, spm:FILE or bpe:FILE.",
            only=[SOCKEYE, PLUGIN],
        ),
    ]
    target_preprocess: Annotated[
        str | None,
        Option("The same for its target side, where that differs.", only=[SOCKEYE, PLUGIN]),
    ]
    sockeye_python: Annotated[
        str | os.PathLike[str] | None,
        Option(
            "A Python that has Sockeye. Default: one that negprobe sets up.",
            metavar="PATH",
            flag_type=str | None,
            only=[SOCKEYE, PLUGIN],
        ),
    ]
    command: Annotated[
        str | None,
        Option("A program that translates lines. --model is then its name.", metavar="'PROGRAM'"),
    ]
    timeout: Annotated[
        float | None,
        Option(
            "How long Sockeye, the endpoint or the program may be silent.",
            metavar="SECONDS",
            only=[SOCKEYE, PLUGIN, COMMAND, ENDPOINT],
        ),
    ]
    sources: Annotated[
        "Sentences | None",
        Option(
            "The sentences that were translated elsewhere.", metavar="FILE", flag_type=Path | None
        ),
    ]
    translations: Annotated[
        "Sentences | None",
        Option(
            "Their translations, line for line. --model is then their name.",
            metavar="FILE",
            flag_type=Path | None,
        ),
    ]


OPTIONS: dict[str, Option] = {
    name: annotation.__metadata__[0] for name, annotation in ModelKeywords.__annotations__.items()
}

# mypy checks keywords only against a TypedDict, so the fields are made from that.
_DEFAULTS = {name: option.default for name, option in OPTIONS.items()}
_DEFAULTS |= {"encoding": None, "has_judge": False}
_Fields: Any = make_dataclass(
    "_Fields", [(name, object, default) for name, default in _DEFAULTS.items()], frozen=True
)


class ModelOptions(_Fields):  # type: ignore[misc]
    """A frozen dataclass with a field for each of `ModelKeywords`, whose values are checked.

    `encoding` is the command's --encoding, which also holds for `sources` and `translations`.
    If the command `has_judge`, --device has an effect with any translator.
    """

    def __init__(
        self,
        *,
        encoding: str | None = None,
        has_judge: bool = False,
        **keywords: Unpack[ModelKeywords],
    ) -> None:
        model = keywords.get("model")
        if isinstance(model, os.PathLike):
            # The result of a training stands for its folder, but `str` would give its scores.
            keywords["model"] = Path(model)
        super().__init__(encoding=encoding, has_judge=has_judge, **keywords)
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if option.choices and value not in option.choices:
                raise unknown(name, value, option.choices)
            if option.most and value is not None and not 1 <= value <= option.most:
                raise NegprobeError(
                    f"{flag_of(name)} is {value}; give a number from 1 to {option.most}"
                )
        require_positive("--timeout", self.timeout)
        if (self.sources is None) != (self.translations is None):
            raise NegprobeError("--sources and --translations go together; give both files")
        if len(given := [name for name in _EXTERNAL if getattr(self, name) is not None]) > 1:
            raise NegprobeError(f"--{given[0]} and --{given[1]} are two translators; give one")
        if self.resume and self.no_cache:
            raise NegprobeError("--resume reads the cache, which --no-cache forbids; give one")

    @property
    def has_own_backend(self) -> bool:
        """Whether negprobe's own code would run the model, and not a plugin."""
        return self.backend in {"auto", *OWN_BACKENDS}

    @property
    def is_external(self) -> bool:
        """Whether a server, a program or files translate, so that `model` is only a name."""
        return any(getattr(self, name) is not None for name in _EXTERNAL)

    @property
    def uses_ray(self) -> bool:
        return self.ray_address is not None or (self.workers or 1) > 1

    @property
    def local_device(self) -> str:
        """Where the judge or a scope model runs. Ray's GPUs may be on other machines."""
        return "auto" if self.uses_ray and self.device == "cuda" else str(self.device)

    @property
    def takes_tokens(self) -> bool:
        """Whether the model is to get tokenised text as it is, as some of Sockeye's must."""
        if self.keep_tokens:
            return True
        if self.is_external or not isinstance(self.model, str | os.PathLike):
            return False
        folder = user_path(self.model)
        if not os.path.isdir(folder) or not is_sockeye(folder):  # noqa: PTH112 (can't raise)
            return False
        recorded = training_facts(folder, str(self.model)).get("preprocess", "words")
        return is_for_tokens(self.preprocess or recorded)

    def refuse_unused(self, kind: str) -> None:
        """Refuse the options that this kind of translator doesn't take."""
        unused = [
            name for name, option in OPTIONS.items() if option.only and kind not in option.only
        ]
        self.refuse([name for name in unused if not (name == "device" and self.has_judge)], kind)

    def require_greedy(self, kind: str) -> None:
        if self.beam not in (1, defaults.BEAM):
            raise NegprobeError(f"{kind} has no beam search; drop --beam")

    def refuse(self, names: list[str], translator: str) -> None:
        """Refuse these options, since one that is ignored would mislead the user about the run."""
        for name in names:
            if getattr(self, name) != _DEFAULTS[name]:
                raise NegprobeError(f"{flag_of(name)} has no effect on {translator}; drop it")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_for_tokens(preprocess: str | None) -> bool:
    return (preprocess or "").startswith(("words", "bpe"))


def require_positive(flag: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise NegprobeError(f"{flag} is {value}; give a number above 0")
