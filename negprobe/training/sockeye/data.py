"""From parallel text to the files that Sockeye trains on, without holding the text in memory."""

import hashlib
import itertools
import math
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from negprobe import workfolder
from negprobe.errors import NegprobeError, warn
from negprobe.protocols import Progress
from negprobe.reading.parallel import Example
from negprobe.training.settings import TrainingSettings, make_recipe, read_preset, write_facts
from negprobe.training.splitting import Part, assign
from negprobe.translators.sockeye.segmentation import Preprocessing, Segmenter, load_segmenter

# Sockeye keeps the validation set in memory and scores all of it at each checkpoint.
RANDOM_VALIDATION_PAIRS = 2_000
_PAIRS_IN_MEMORY = 10_000

Flags = dict[str, Any]
Preset = dict[str, Flags]
"""The flags for sockeye.prepare_data, for sockeye.train and for both, as in presets.toml."""


def load_preset(name: str) -> Preset:
    return read_preset(Path(__file__).with_name("presets.toml"), name)


def tokens_file(part: str, side: str) -> str:
    return f"training/{part}.{side}"


def prepare_folder(settings: TrainingSettings, preset: Preset, progress: Progress) -> None:
    """Give a new folder its split and segmented text, or check that an old one matches."""
    preprocessing = Preprocessing.parse(settings.preprocess or "chars")
    languages = [settings.pair.source, settings.pair.target]
    segmenters = [load_segmenter(preprocessing, code, settings.out) for code in languages]
    recipe = make_recipe(settings, preset)
    recipe["preprocess"] = preprocessing.signature(settings.out)
    digest = hashlib.sha256()

    def parts() -> Iterator[tuple[Part, Example]]:
        split = assign(
            settings.examples, settings.pair, settings.sizes, settings.seed, _PAIRS_IN_MEMORY
        )
        for count, (part, example) in enumerate(split):
            if count % _PAIRS_IN_MEMORY == 0:
                progress(f"Reading, {count:,} pairs", 0, 1)
            digest.update(_row(example).encode())
            yield part, example

    if workfolder.holds_training(settings.out, recipe):
        for _ in parts():
            pass
        workfolder.holds_training(settings.out, {"input": digest.hexdigest()})
        return
    with workfolder.new_folder(settings.out) as scratch:
        limit = preset["both"]["max-seq-len"]
        lengths, validation = _write_parts(parts(), segmenters, limit, scratch)
        stride = 1 if settings.sizes else math.ceil(validation / RANDOM_VALIDATION_PAIRS)
        _write_validation(stride, segmenters, limit, scratch)
        if preprocessing.has_file:
            name = f"preprocess.{preprocessing.kind}"
            shutil.copyfile(preprocessing.file(settings.out), scratch / name)
            preprocessing = replace(preprocessing, argument=name)
        write_facts(scratch, settings.pair, lengths, preprocess=str(preprocessing))
        workfolder.write_recipe(scratch, recipe | {"input": digest.hexdigest()})


class _TokenFiles:
    """Writes the two files of one part, and counts the long pairs that Sockeye would drop."""

    def __init__(self, files: list[TextIO], segmenters: list[Segmenter], limit: int) -> None:
        self._files, self._segmenters, self._limit = files, segmenters, limit
        self._kept = self._long = 0

    def write(self, example: Example) -> bool:
        sides = list(map(Segmenter.split, self._segmenters, example))
        if not all(0 < len(tokens) <= self._limit for tokens in sides):
            self._long += 1
            return False
        for file, tokens in zip(self._files, sides, strict=True):
            file.write(" ".join(tokens) + "\n")
        self._kept += 1
        return True

    def report(self, part: str) -> None:
        if not self._kept:
            raise NegprobeError(
                f"no {part} pair is within {self._limit} tokens; give one sentence a line"
            )
        if self._long:
            warn(
                f"{self._long:,} of {self._kept + self._long:,} {part} pairs have over "
                f"{self._limit} tokens and are left out"
            )


def _write_parts(
    parts: Iterator[tuple[Part, Example]], segmenters: list[Segmenter], limit: int, out: Path
) -> tuple[Counter[int], int]:
    """Write the parts. Count the training sources by their length, and the validation pairs."""
    lengths: Counter[int] = Counter()
    validation = 0
    with ExitStack() as stack:
        train = _TokenFiles(_open_sides(stack, out, "train"), segmenters, limit)
        tables = {
            part: _open(stack, out / "training" / f"{part}.tsv") for part in ["validation", "test"]
        }
        for part, example in parts:
            if part != "train":
                tables[part].write(_row(example))
                if part == "validation":
                    validation += 1
            elif train.write(example):
                lengths[len(example.source.split())] += 1
    train.report("training")
    return lengths, validation


def _write_validation(stride: int, segmenters: list[Segmenter], limit: int, out: Path) -> None:
    with ExitStack() as stack:
        files = _TokenFiles(_open_sides(stack, out, "validation"), segmenters, limit)
        rows = stack.enter_context((out / "training" / "validation.tsv").open(encoding="utf-8"))
        for row in itertools.islice(rows, 0, None, stride):
            files.write(Example(*row.removesuffix("\n").split("\t")))
    files.report("validation")


def _row(example: Example) -> str:
    return f"{example.source}\t{example.target}\n"


def _open_sides(stack: ExitStack, out: Path, part: str) -> list[TextIO]:
    return [_open(stack, out / tokens_file(part, side)) for side in ["source", "target"]]


def _open(stack: ExitStack, file: Path) -> TextIO:
    return stack.enter_context(file.open("w", encoding="utf-8", newline="\n"))
