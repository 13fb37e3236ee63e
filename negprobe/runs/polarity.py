"""What reads the polarity of a run's translations: a detector, the judge, or nothing."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import pandas as pd

from negprobe.analysis.definitions import Reading
from negprobe.errors import NegprobeError, warn
from negprobe.judging import DEFAULT_MODEL, open_model
from negprobe.judging.inference import Unavailable
from negprobe.judging.polarity import PolarityJudge, Rendering, mended
from negprobe.languages import Pair
from negprobe.plugins import (
    DetectorChoice,
    detect_all,
    has_default_detector,
    lacks_detector,
    load_detector,
)
from negprobe.protocols import Detection, Detector, Progress
from negprobe.runs.design import Design
from negprobe.translators.options import ModelOptions

JudgeChoice = str | os.PathLike[str]
"""`auto`, `rules`, or an inference model's name or folder."""

_COLUMNS = {"negated": "boolean", "cue_count": "Int64", "cue_spans": "str"}


class PolarityReader:
    """This one knows nothing, and serves a run that has no detector and no judge."""

    reading: ClassVar[Reading] = "text"

    @property
    def settings(self) -> dict[str, object]:
        return {}

    def read(self, lines: pd.DataFrame) -> pd.DataFrame:
        """Give `negated`, `cue_count` and `cue_spans`, which are null where they aren't known.

        `lines` has the fields of a `Rendering` as its columns, and the result has its index.
        """
        return _table(lines.index)

    def left_out(self, variants: pd.DataFrame) -> "pd.Series[bool]":
        """Mark the variants whose translations would be misread, whatever the system answers."""
        return pd.Series(False, variants.index)


@dataclass(frozen=True)
class ByDetector(PolarityReader):
    detector: Detector
    reading: ClassVar[Reading] = "cues"

    def read(self, lines: pd.DataFrame) -> pd.DataFrame:
        places, texts = pd.factorize(lines.translation)
        found = list(detect_all(self.detector, texts.tolist()))
        table = _table(
            pd.RangeIndex(len(found)),
            negated=[detection.count > 0 for detection in found],
            cue_count=[detection.count for detection in found],
            cue_spans=list(map(_spans_as_text, found)),
        )
        return table.iloc[places].set_axis(lines.index)


@dataclass(frozen=True)
class ByJudge(PolarityReader):
    judge: PolarityJudge
    reading: ClassVar[Reading] = "polarity"

    @property
    def settings(self) -> dict[str, object]:
        return self.judge.settings

    def read(self, lines: pd.DataFrame) -> pd.DataFrame:
        renderings = list(map(Rendering, *(lines[name].tolist() for name in Rendering._fields)))
        return _table(lines.index, negated=self.judge.negated(renderings))

    def left_out(self, variants: pd.DataFrame) -> "pd.Series[bool]":
        """The judge takes a polarity item with no negation, as in "Er hat jemals", for a negation.

        Keeping only its affirmative answers would skew the rates too.
        """
        detect, language = cache(self.judge.detector.detect), self.judge.language
        is_stranded = [
            mended(source, language) != source and detect(source).count < detect(original).count
            for original, source in zip(variants.original, variants.source, strict=True)
        ]
        return variants.npi.notna() | pd.Series(is_stranded, variants.index, bool)


def _table(index: "pd.Index[Any]", **columns: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Series(columns.get(name), index, dtype) for name, dtype in _COLUMNS.items()}
    )


def _spans_as_text(detection: Detection) -> str:
    """Such as "1-2 7-9". Text, unlike a list, can be merged on, compared and written to CSV."""
    return " ".join(f"{cue.start}-{cue.end}" for cue in detection.cues if cue.kind != "idiom")


def choose_detector(
    design: Design, pair: Pair, detector: DetectorChoice | None, judge: JudgeChoice
) -> DetectorChoice | None:
    """Give the target's detector, or None if there is none or a named judge takes its place."""
    if not isinstance(judge, str | os.PathLike):
        raise NegprobeError("a run's judge is auto, rules, or an inference model's name or folder")
    chosen = design.detector_for(pair.target, detector)
    if judge in ("auto", "rules"):
        return None if lacks_detector(chosen, pair.target) else chosen
    if chosen != "default":
        flag = "--recipe" if detector is None else "--detector"
        raise NegprobeError(f"{flag} and --judge both say what reads polarity; drop one of the two")
    if not has_default_detector(pair.source):
        raise NegprobeError(
            f"the judge needs a detector for the source language {pair.source!r}; leave out --judge"
        )
    return None


def planned_reading(pair: Pair, detector: DetectorChoice | None, judge: JudgeChoice) -> Reading:
    """Say what a run will know if its judge can be had. `choose_detector` gives `detector`."""
    if detector is not None:
        return "cues"
    return "polarity" if judge != "rules" and has_default_detector(pair.source) else "text"


@contextmanager
def open_reader(
    detector: Detector | None,
    judge: JudgeChoice,
    pair: Pair,
    options: ModelOptions,
    progress: Progress,
) -> Iterator[PolarityReader]:
    """Without the target's `detector` the judge reads or, with a warning, nothing does."""
    if detector is not None:
        yield ByDetector(detector)
        return
    with ExitStack() as stack:
        model, lack = None, "--judge rules uses no model"
        if not has_default_detector(pair.source):
            lack = f"the judge needs one for {pair.source!r}"
        else:
            opening = open_model(
                judge, device=options.local_device, no_cache=options.no_cache, required=True
            )
            try:
                model = stack.enter_context(opening)
            except Unavailable as error:
                if judge != "auto":
                    raise
                lack = f"the judge {DEFAULT_MODEL} could not be downloaded ({error.reason})"
        if model:
            in_source = load_detector("default", pair.source)
            yield ByJudge(PolarityJudge(model, in_source, pair.source, progress))
        else:
            warn(
                f"{pair.target!r} has no detector and {lack}, so the run measures which "
                "translations are affected, and not their polarity; for that, give --detector "
                "FILE.toml or --judge MODEL"
            )
            yield PolarityReader()
