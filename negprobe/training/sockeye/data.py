"""From parallel text to the files that Sockeye trains on, without holding the text in memory."""

import hashlib
import itertools
import math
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
from negprobe.training.splitting import PARTS, Part, assign
from negprobe.training.subwords import learn_subwords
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
    learnt = None if settings.preprocess else preset.get("subwords")
    preprocessing = Preprocessing.parse(settings.preprocess or "chars")
    segmenters = _segmenters(preprocessing, settings)
    recipe = make_recipe(settings, preset)
    recipe["preprocess"] = "subwords" if learnt else preprocessing.signature(settings.out)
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
        pairs = _write_tables(parts(), scratch)
        if learnt:
            progress("Learning subwords", 0, 1)
            model = learn_subwords(
                _read_table(scratch, "train"),
                pairs["train"],
                learnt["vocabulary"],
                learnt["character-coverage"],
            )
            (scratch / "preprocess.spm").write_bytes(model)
            preprocessing = Preprocessing("spm", str(scratch / "preprocess.spm"))
            segmenters = _segmenters(preprocessing, settings)
        progress("Segmenting", 0, 1)
        limit = preset["both"]["max-seq-len"]
        lengths = _write_tokens("train", 1, segmenters, limit, scratch)
        _table(scratch, "train").unlink()
        stride = 1 if settings.sizes else math.ceil(pairs["validation"] / RANDOM_VALIDATION_PAIRS)
        _write_tokens("validation", stride, segmenters, limit, scratch)
        if preprocessing.has_file:
            name = f"preprocess.{preprocessing.kind}"
            (scratch / name).write_bytes(preprocessing.file(settings.out).read_bytes())
            preprocessing = replace(preprocessing, argument=name)
        write_facts(scratch, settings, lengths, preprocess=str(preprocessing))
        workfolder.write_recipe(scratch, recipe | {"input": digest.hexdigest()})


def _segmenters(preprocessing: Preprocessing, settings: TrainingSettings) -> list[Segmenter]:
    languages = [settings.pair.source, settings.pair.target]
    return [load_segmenter(preprocessing, code, settings.out) for code in languages]


def _write_tables(parts: Iterator[tuple[Part, Example]], out: Path) -> Counter[Part]:
    """Write each part as a table of two columns, and count its pairs."""
    pairs: Counter[Part] = Counter()
    with ExitStack() as stack:
        tables = {part: _open(stack, _table(out, part)) for part in PARTS}
        for part, example in parts:
            tables[part].write(_row(example))
            pairs[part] += 1
    return pairs


def _write_tokens(
    part: Part, stride: int, segmenters: list[Segmenter], limit: int, out: Path
) -> Counter[int]:
    """Segment every `stride`th pair of a part, and count the sources by their number of words.

    The long pairs that Sockeye would silently drop are left out with a warning.
    """
    lengths: Counter[int] = Counter()
    long = 0
    with ExitStack() as stack:
        files = [_open(stack, out / tokens_file(part, side)) for side in ["source", "target"]]
        for example in itertools.islice(_read_table(out, part), 0, None, stride):
            sides = list(map(Segmenter.split, segmenters, example))
            if not all(0 < len(tokens) <= limit for tokens in sides):
                long += 1
                continue
            for file, tokens in zip(files, sides, strict=True):
                file.write(" ".join(tokens) + "\n")
            lengths[len(example.source.split())] += 1
    name = "training" if part == "train" else part
    if not lengths:
        raise NegprobeError(f"no {name} pair is within {limit} tokens; give one sentence a line")
    if long:
        total = lengths.total() + long
        warn(f"{long:,} of {total:,} {name} pairs have over {limit} tokens and are left out")
    return lengths


def _table(out: Path, part: Part) -> Path:
    return out / "training" / f"{part}.tsv"


def _read_table(out: Path, part: Part) -> Iterator[Example]:
    with _table(out, part).open(encoding="utf-8", newline="\n") as rows:
        for row in rows:
            yield Example(*row.removesuffix("\n").split("\t"))


def _row(example: Example) -> str:
    return f"{example.source}\t{example.target}\n"


def _open(stack: ExitStack, file: Path) -> TextIO:
    return stack.enter_context(file.open("w", encoding="utf-8", newline="\n"))
