"""From parallel text to the files that Sockeye trains on, without holding the text in memory."""

import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from negprobe import workfolder
from negprobe.errors import NegprobeError, warn
from negprobe.files import write_text
from negprobe.protocols import Progress
from negprobe.reading.parallel import Example
from negprobe.training.base import require_known
from negprobe.training.recipe import make_recipe, read_table, require_same_input
from negprobe.training.settings import TrainingSettings, write_facts
from negprobe.training.sockeye.finetuning import copy_base
from negprobe.training.sockeye.flags import Flags, Preset, tokens_file
from negprobe.training.splitting import PARTS, Part, assign
from negprobe.training.subwords import learn_subwords
from negprobe.training.twins import find_twinned
from negprobe.translators.backends import make_spec
from negprobe.translators.options import ModelOptions
from negprobe.translators.sockeye.model import SockeyeFolder
from negprobe.translators.sockeye.segmentation import Preprocessing, Segmenter, load_segmenter
from negprobe.translators.sockeye.translator import choose_preprocessing, prefix_tokens

# Sockeye keeps the validation set in memory and scores all of it at each checkpoint.
RANDOM_VALIDATION_PAIRS = 2_000
_PAIRS_IN_MEMORY = 10_000
_MOST_UNKNOWN = 0.5
_SIDES = ("source", "target")


@dataclass(frozen=True)
class Side:
    """How the text of one language becomes the tokens that Sockeye trains on."""

    preprocessing: Preprocessing
    segmenter: Segmenter
    limit: int
    vocabulary: frozenset[str] = frozenset()
    """The tokens that the base model knows. A new model has none yet."""
    prefix: tuple[str, ...] = ()


def subwords_to_learn(settings: TrainingSettings, preset: Preset) -> Flags | None:
    return None if settings.preprocess else preset.get("subwords")


def choose_sides(settings: TrainingSettings, preset: Preset) -> list[Side]:
    """Give the source's and the target's side, as the base model or --preprocess has them."""
    base, pair = settings.base, settings.pair
    if base is None:
        return _new_sides(Preprocessing.parse(settings.preprocess or "chars"), settings, preset)
    options = ModelOptions(
        prefix=settings.prefix,
        preprocess=settings.preprocess,
        target_preprocess=settings.target_preprocess,
    )
    spec = make_spec(base.name, base.folder, pair, options)
    model = SockeyeFolder.read(base.folder, base.name)

    def side(chosen: Preprocessing, language: str, limit: int, known: frozenset[str]) -> Side:
        return Side(chosen, load_segmenter(chosen, language, base.folder, known), limit, known)

    source, target = choose_preprocessing(spec, model)
    first = side(source, pair.source, model.max_source, model.source_vocabulary)
    return [
        replace(first, prefix=tuple(prefix_tokens(spec, model))),
        side(target, pair.target, model.max_target, model.target_vocabulary),
    ]


def prepare_folder(
    settings: TrainingSettings, preset: Preset, sides: list[Side], progress: Progress
) -> None:
    """Give a new folder its split and segmented text, or check that an old one matches."""
    learnt = subwords_to_learn(settings, preset)
    home = settings.base.folder if settings.base else settings.out
    source, target = (side.preprocessing.signature(home) for side in sides)
    recipe = make_recipe(settings, preset) | {
        "preprocess": "subwords" if learnt else source,
        "target-preprocess": None if target == source else target,
        "prefix": settings.prefix,
        # Sockeye saves the end of its schedule with a checkpoint, so that can't be moved.
        "updates": settings.updates,
    }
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
        validation = {hash(example) for part, example in parts() if part == "validation"}
        require_same_input(settings.out, digest.hexdigest(), validation)
        return
    with workfolder.new_folder(settings.out) as scratch:
        pairs = _write_tables(parts(), scratch)
        if learnt:
            progress("Learning subwords", 0, 1)
            size, coverage = learnt["vocabulary"], learnt["character-coverage"]
            file = scratch.absolute() / "preprocess.spm"
            examples = read_part(scratch, "train")
            file.write_bytes(learn_subwords(examples, pairs["train"], size, coverage))
            sides = _new_sides(Preprocessing("spm", str(file)), settings, preset)
        progress("Segmenting", 0, 1)
        lengths = _write_tokens("train", 1, sides, scratch)
        twinned = _write_held_out(pairs, sides, settings, scratch)
        _table(scratch, "train").unlink()
        facts = {"preprocess": _keep(sides[0].preprocessing, "preprocess", home, scratch)}
        if target != source:
            kept = _keep(sides[1].preprocessing, "target-preprocess", home, scratch)
            facts["target_preprocess"] = kept
        if settings.base:
            copy_base(settings.base, scratch)
        write_facts(scratch, settings, lengths, prefix=settings.prefix, **facts)
        more = {"input": digest.hexdigest(), "preset_name": settings.preset, "twinned": twinned}
        workfolder.write_recipe(scratch, recipe | more)


def count_pairs(out: Path) -> dict[Part, int]:
    """Count the pairs of each part in a folder that is prepared."""
    counts = {}
    for part in PARTS:
        file = out / tokens_file(part, "source") if part == "train" else _table(out, part)
        with file.open("rb") as lines:
            counts[part] = sum(1 for _ in lines)
    return counts


def count_target_tokens(out: Path) -> int:
    """Count the tokens that one epoch predicts, with the end of each sentence."""
    with (out / tokens_file("train", "target")).open("rb") as lines:
        return sum(len(line.split()) + 1 for line in lines)


def read_part(out: Path, part: Part) -> Iterator[Example]:
    return read_table(_table(out, part))


def _new_sides(chosen: Preprocessing, settings: TrainingSettings, preset: Preset) -> list[Side]:
    return [
        Side(chosen, load_segmenter(chosen, language, settings.out), preset["both"]["max-seq-len"])
        for language in [settings.pair.source, settings.pair.target]
    ]


def _keep(preprocessing: Preprocessing, stem: str, home: Path, out: Path) -> str:
    """Copy a preprocessing's file, if it has one, into `out`, and give the value that names it."""
    if not preprocessing.has_file:
        return str(preprocessing)
    name = f"{stem}.{preprocessing.kind}"
    (out / name).write_bytes(preprocessing.file(home).read_bytes())
    return str(replace(preprocessing, argument=name))


def _write_tables(parts: Iterator[tuple[Part, Example]], out: Path) -> Counter[Part]:
    """Write each part as a table of two columns, and count its pairs."""
    pairs: Counter[Part] = Counter()
    with ExitStack() as stack:
        tables = {part: _open(stack, _table(out, part)) for part in PARTS}
        for part, example in parts:
            tables[part].write(_row(example))
            pairs[part] += 1
    return pairs


def _write_held_out(
    pairs: Counter[Part], sides: list[Side], settings: TrainingSettings, out: Path
) -> int:
    """Segment the validation pairs. Drop and count the held-out pairs with a twin in training."""
    held_out = itertools.chain(read_part(out, "validation"), read_part(out, "test"))
    twinned = find_twinned(lambda: read_part(out, "train"), held_out, settings)
    fair = sum(example not in twinned for example in read_part(out, "validation"))
    stride = 1 if settings.sizes else math.ceil((fair or 1) / RANDOM_VALIDATION_PAIRS)
    if not fair:
        # Checkpoints have to be compared on something, even if that figure can't be reported.
        _write_tokens("validation", stride, sides, out)
    dropped = 0
    for part in PARTS[1:] if twinned else ():
        rows = [_row(example) for example in read_part(out, part) if example not in twinned]
        write_text(_table(out, part), "".join(rows))
        dropped += pairs[part] - len(rows)
    if fair:
        _write_tokens("validation", stride, sides, out)
    return dropped


def _write_tokens(part: Part, stride: int, sides: list[Side], out: Path) -> Counter[int]:
    """Segment every `stride`th pair of a part, and count the sources by their number of words.

    The long pairs that Sockeye would silently drop are left out with a warning.
    """
    lengths: Counter[int] = Counter()
    is_known: dict[str, Counter[bool]] = {name: Counter() for name in _SIDES}
    long = 0
    with ExitStack() as stack:
        files = [_open(stack, out / tokens_file(part, name)) for name in _SIDES]
        for example in itertools.islice(read_part(out, part), 0, None, stride):
            rows = [
                [*side.prefix, *side.segmenter.split(text)]
                for side, text in zip(sides, example, strict=True)
            ]
            if not all(0 < len(row) <= side.limit for side, row in zip(sides, rows, strict=True)):
                long += 1
                continue
            for name, side, file, row in zip(_SIDES, sides, files, rows, strict=True):
                file.write(" ".join(row) + "\n")
                if side.vocabulary and part == "train":
                    is_known[name].update(token in side.vocabulary for token in row)
            lengths[len(example.source.split())] += 1
    for name, counts in is_known.items():
        share = counts[False] / max(1, counts.total())
        require_known(share, _MOST_UNKNOWN, name, "--pair and --preprocess")
    name = "training" if part == "train" else part
    limit = " or ".join(dict.fromkeys(str(side.limit) for side in sides))
    if not lengths:
        raise NegprobeError(f"no {name} pair is within {limit} tokens; give one sentence a line")
    if long:
        total = lengths.total() + long
        warn(f"{long:,} of {total:,} {name} pairs have over {limit} tokens and are left out")
    return lengths


def _table(out: Path, part: Part) -> Path:
    return out / "training" / f"{part}.tsv"


def _row(example: Example) -> str:
    return f"{example.source}\t{example.target}\n"


def _open(stack: ExitStack, file: Path) -> TextIO:
    return stack.enter_context(file.open("w", encoding="utf-8", newline="\n"))
