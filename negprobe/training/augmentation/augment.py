"""`negprobe.augment`: one pass over a corpus, and the file that `train` takes."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import pandas as pd

from negprobe.api.results import load
from negprobe.checks.collecting import is_too_long
from negprobe.checks.items import SIDES
from negprobe.checks.record import CheckRecord
from negprobe.checks.suite import built_in_suite
from negprobe.defaults import AUGMENTED_DIRECTIONS, AUGMENTED_PAIRS
from negprobe.errors import NegprobeError, describe_counts, unknown
from negprobe.files import prepare_output, user_path, whole_file
from negprobe.languages import Pair
from negprobe.protocols import Progress, Skip, silent
from negprobe.reading.parallel import ParallelText
from negprobe.reading.text import normalise
from negprobe.reporting.reasons import describe_reason
from negprobe.training.augmentation import RULES
from negprobe.training.augmentation.exclusion import Exclusion
from negprobe.training.augmentation.holdout import Holdout
from negprobe.training.augmentation.lessons import Lesson, LessonMaker
from negprobe.training.augmentation.mixing import Mixer
from negprobe.training.pairs import Pairs, training_text

_Path = str | os.PathLike[str]

_KINDS = ("removed", "inserted", "affix", "free-npi", "typed", "joined", "negated")
_FOR_ENGLISH_SOURCES = ("affix", "typed")
# A smaller corpus has no pairs to spare for a test that would be too small to tell anything.
_FEWEST_PAIRS = 1_000
_FEWEST_ROWS = 100
_PROGRESS_PAIRS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Augmentation:
    """A training set. It stands for its file, so it can be given to `train`."""

    file: Path
    rows: pd.DataFrame
    """The file's lines, as the columns `source` and `target`, and the `kind` of each."""
    read: int
    skipped: dict[str, int]
    """How many of the pairs that were read gave no counterfactual, by reason."""
    favoured: list[str]
    """The weakest phenomena of the check, if one was given."""

    @property
    def kinds(self) -> dict[str, int]:
        """How many lines there are of each kind."""
        counts = Counter(self.rows.kind)
        return {kind: counts[kind] for kind in RULES["meanings"] if counts[kind]}

    def __fspath__(self) -> str:
        return os.fspath(self.file)

    def __repr__(self) -> str:
        lines = [f"Wrote {len(self.rows):,} pairs to {self.file}"]
        for kind, count in self.kinds.items():
            lines.append(f"{count:>10,}  {kind}: {RULES['meanings'][kind]}")
        if self.favoured:
            lines.append(f"Favoured, as the check's weakest: {', '.join(self.favoured)}")
        skipped = sum(self.skipped.values())
        lines.append(f"Of {self.read:,} pairs read, {skipped:,} gave no counterfactual")
        for reason, count in self.skipped.items():
            lines.append(f"{count:>10,}  {describe_reason(reason)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def augment(
    pairs: Pairs | None = None,
    *,
    pair: str,
    out: _Path,
    check: CheckRecord | _Path | None = None,
    kinds: str | Iterable[str] | None = None,
    limit: int = AUGMENTED_PAIRS,
    source: _Path | None = None,
    target: _Path | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Augmentation:
    """Write pairs that teach negation to the file `out`, for `train` with `init`.

    `pairs` is parallel text as `train` takes it. `check` is a check or its folder, whose weakest
    phenomena are favoured. The other keywords are the flags of `negprobe augment`.
    """
    languages, file = Pair.parse(pair), user_path(out)
    if str(languages) not in AUGMENTED_DIRECTIONS:
        known = ", ".join(AUGMENTED_DIRECTIONS)
        raise NegprobeError(f"augment has no rules for {languages}; it has {known}")
    if limit < _FEWEST_ROWS:
        raise NegprobeError(f"--limit is {limit}; give a number from {_FEWEST_ROWS}")
    chosen = _chosen_kinds(kinds, languages)
    record = None if check is None else _open_check(check, languages)
    text = training_text(pairs, [source, target], languages, columns, encoding, detokenise=True)
    if file.suffix.lower() != ".tsv":
        raise NegprobeError(f"--out is {file}; name a file that ends in .tsv")
    prepare_output(file, "--out", text.files, overwrite)

    is_from_english = languages.source == "en"
    language = languages.target if is_from_english else languages.source
    tested = built_in_suite("en").sentences()
    tested += [sentence for side in SIDES for sentence in record.rows[side]] if record else []
    exclusion = Exclusion(tested)
    weakest = record.weakest if record else []
    holdout = Holdout(limit, seed)
    mixer = Mixer(language, chosen, weakest, limit - holdout.most, seed)
    read, skipped = _read(text, LessonMaker(language), exclusion, mixer, holdout, progress)

    lessons = [lesson for lesson in mixer.mix(read) if not _is_barred([lesson], exclusion)]
    if read < _FEWEST_PAIRS:
        rows = [row for lesson in lessons for row in lesson.rows]
    else:
        rows = holdout.arranged(lessons)
    if not lessons:
        raise NegprobeError(
            f"{text.name} gives nothing to learn negation from (skipped: "
            f"{describe_counts(skipped)}); give more pairs, best plain statements and orders"
        )
    sides = ["source", "target"] if is_from_english else ["target", "source"]
    table = pd.DataFrame(rows, columns=[*sides, "kind"])[["source", "target", "kind"]]
    with whole_file(file) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{row.source}\t{row.target}\n" for row in table.itertuples())
    return Augmentation(file, table, read, skipped, weakest)


def _read(
    text: ParallelText,
    maker: LessonMaker,
    exclusion: Exclusion,
    mixer: Mixer,
    holdout: Holdout,
    progress: Progress,
) -> tuple[int, dict[str, int]]:
    """Hand each pair on. Give their number, and how many have no counterfactual, by reason."""
    read = 0
    skipped: Counter[str] = Counter()
    # A few slips in alignment are allowed, as they are in training.
    for read, example in enumerate(replace(text, noisy=True), 1):
        if read % _PROGRESS_PAIRS == 0:
            progress(f"Reading pair {read:,}", 0, 0)
        english, other = example if text.pair.source == "en" else example[::-1]
        # The reader has done this only if English is the source. In the other language, ‘ and ’
        # are quotation marks and no apostrophes.
        english = normalise(english)
        if is_too_long(english) or is_too_long(other):
            skipped["too_long"] += 1
            continue
        outcomes = list(maker.lessons(english, other))
        lessons = [outcome for outcome in outcomes if isinstance(outcome, Lesson)]
        # A pair whose counterfactual is a check's sentence is the other half of its item.
        if _is_barred(lessons, exclusion, english, other):
            skipped["in_check"] += 1
            continue
        skipped.update(outcome.reason for outcome in outcomes if isinstance(outcome, Skip))
        holdout.add(english, other)
        for lesson in lessons:
            mixer.add(lesson)
    return read, dict(skipped.most_common())


def _is_barred(lessons: Iterable[Lesson], exclusion: Exclusion, *more: str) -> bool:
    rows = [row for lesson in lessons for row in lesson.rows]
    texts = {*more, *(row.english for row in rows), *(row.other for row in rows)}
    return any(map(exclusion.bars, texts))


def _chosen_kinds(kinds: str | Iterable[str] | None, pair: Pair) -> list[str]:
    possible = [kind for kind in _KINDS if pair.source == "en" or kind not in _FOR_ENGLISH_SOURCES]
    texts = [kinds] if isinstance(kinds, str) else kinds or []
    names = [name.strip() for text in texts for name in text.split(",")]
    for name in names:
        if name not in possible:
            raise unknown(f"kind for {pair}", name, possible)
    return names or possible


def _open_check(check: CheckRecord | _Path, pair: Pair) -> CheckRecord:
    record = check if isinstance(check, CheckRecord) else load(check)
    if not isinstance(record, CheckRecord):
        raise NegprobeError(f"{check} is a run; give --check the folder of a check")
    if record.pair != pair:
        raise NegprobeError(f"the check is of {record.pair}; give one of {pair}, or change --pair")
    return record
