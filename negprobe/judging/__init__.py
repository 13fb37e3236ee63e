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

__all__ = ["DEFAULT_MODEL", "Line", "LineJudge", "open_judge"]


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
    if device not in DEVICES:
        raise unknown("device", device, DEVICES)
    if choice == "rules":
        if all_lines:
            raise NegprobeError("--all-lines needs a model to read them; leave out --judge rules")
        yield CountingJudge(pair)
    elif isinstance(choice, str | os.PathLike):
        with closing(Store(None if no_cache else cache_folder() / FILE)) as store:
            yield _model_judge(os.fspath(choice), pair, all_lines, device, store)
    elif isinstance(choice, Judge) and not isinstance(choice, type):
        yield OwnJudge(choice, pair, all_lines)
    else:
        raise NegprobeError(
            f"the judge {choice!r:.60} is not one; give auto, rules, a model's name or folder, "
            "or an object with a method judge(pairs)"
        )


def _model_judge(name: str, pair: Pair, all_lines: bool, device: str, store: Store) -> LineJudge:
    try:
        model = InferenceModel(DEFAULT_MODEL if name == "auto" else name, device, store)
    except Unavailable as error:
        # Counting can't do what --all-lines asks for.
        if name != "auto" or all_lines:
            raise
        warn(
            f"the judge {DEFAULT_MODEL} could not be downloaded ({error.reason}), so lines are "
            "judged by counting cues alone, which flags rephrasings and misses reversals; "
            "--judge rules asks for that"
        )
        return CountingJudge(pair, f"connect to the network so that {DEFAULT_MODEL} can be fetched")
    return ModelJudge(model, pair, all_lines)
