"""What became of a line's negation, judged by an inference model or by counting cues."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from negprobe.errors import NegprobeError, unknown, warn
from negprobe.files import cache_folder
from negprobe.judging.counting import CountingJudge
from negprobe.judging.inference import DEFAULT_MODEL, InferenceModel, Unavailable
from negprobe.judging.lines import Line, LineJudge
from negprobe.judging.meaning import ModelJudge
from negprobe.judging.own import OwnJudge
from negprobe.languages import Pair
from negprobe.protocols import Judge
from negprobe.translators.cache.database import FILE, Store
from negprobe.translators.options import DEVICES

__all__ = ["DEFAULT_MODEL", "InferenceModel", "Line", "LineJudge", "open_judge", "open_model"]


@contextmanager
def open_model(
    choice: str | os.PathLike[str],
    *,
    device: str = "auto",
    no_cache: bool = False,
    required: bool = False,
) -> Iterator[InferenceModel | None]:
    """Yield the inference model that `choice` names, or None for `rules`.

    If the model of `auto` can't be downloaded and is not `required`, a warning and None are given.
    """
    if device not in DEVICES:
        raise unknown("device", device, DEVICES)
    if not isinstance(choice, str | os.PathLike):
        raise NegprobeError(
            f"the judge {choice!r:.60} is not one; give auto, rules, or a model's name or folder"
        )
    if choice == "rules":
        yield None
        return
    with closing(Store(None if no_cache else cache_folder() / FILE)) as store:
        name = DEFAULT_MODEL if choice == "auto" else os.fspath(choice)
        try:
            model = InferenceModel(name, device, store)
        except Unavailable as error:
            if choice != "auto" or required:
                raise
            warn(
                f"the judge {name} could not be downloaded ({error.reason}), so only cues are "
                "counted, which flags rephrasings and misses reversals; --judge rules asks for that"
            )
            model = None
        yield model


@contextmanager
def open_judge(
    choice: str | os.PathLike[str] | Judge,
    pair: Pair,
    *,
    all_lines: bool = False,
    device: str = "auto",
    no_cache: bool = False,
) -> Iterator[LineJudge]:
    """`choice` is `auto`, `rules`, a model's name or folder, or the caller's own `Judge`."""
    if choice == "rules" and all_lines:
        raise NegprobeError("--all-lines needs a model to read them; leave out --judge rules")
    if isinstance(choice, str | os.PathLike):
        # Counting can't do what --all-lines asks for.
        with open_model(choice, device=device, no_cache=no_cache, required=all_lines) as model:
            if model:
                yield ModelJudge(model, pair, all_lines)
            elif choice == "rules":
                yield CountingJudge(pair)
            else:
                yield CountingJudge(pair, f"connect to the network to fetch {DEFAULT_MODEL}")
    elif isinstance(choice, Judge) and not isinstance(choice, type):
        yield OwnJudge(choice, all_lines)
    else:
        raise NegprobeError(
            f"the judge {choice!r:.60} is not one; give auto, rules, a model's name or folder, "
            "or an object with a method judge(pairs)"
        )
