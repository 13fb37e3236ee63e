"""The rows: one a variant, with both translations, their polarity and each metric."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast

import numpy as np
import pandas as pd

from negprobe.analysis.definitions import Definitions
from negprobe.analysis.measures import measures_of
from negprobe.analysis.metrics import ORIGINAL_DROPPED, POLARITY_UNSURE, within_denominator
from negprobe.errors import describe_counts, warn
from negprobe.languages import Pair
from negprobe.protocols import Progress, Span, Translation
from negprobe.reading.text import cleaned_translations
from negprobe.runs import sampling
from negprobe.runs.floor import SAMPLE, Repeat, Repeats, draw_originals
from negprobe.runs.polarity import PolarityReader
from negprobe.runs.settings import RunCounts, SentenceCounts, UnusableExample
from negprobe.runs.spool import RowStore, Spool
from negprobe.screening import Screen, screened
from negprobe.translators.cache.translator import CachedTranslator
from negprobe.translators.repeating import translate_again

_INSPECTED = 20_000


def make_rows(
    variants: pd.DataFrame,
    translations: Mapping[str, Translation],
    reader: PolarityReader,
    definitions: Definitions,
) -> pd.DataFrame:
    """What can't be judged is null: an empty translation is not an affirmative one."""

    def lines(column: str) -> pd.DataFrame:
        results = [translations[text] for text in variants[column].tolist()]
        texts, statuses = [one.text for one in results], [one.status for one in results]
        return variants[["original", "source"]].assign(
            translation=pd.Series(texts, index=variants.index, dtype="str"),
            status=pd.Series(statuses, index=variants.index, dtype="str"),
            is_of_variant=column == "source",
        )

    originals, sources = lines("original"), lines("source")
    has_original, is_read = originals.status == "ok", ~reader.left_out(variants)
    before_is_read, after_is_read = has_original & is_read, (sources.status == "ok") & is_read
    # A translation that didn't change has not changed in polarity either.
    is_same = before_is_read & after_is_read & (originals.translation == sources.translation)
    read = reader.read(pd.concat([originals[before_is_read], sources[after_is_read & ~is_same]]))
    count = int(before_is_read.sum())
    before = read.iloc[:count].reindex(variants.index)
    after = pd.concat([read.iloc[count:], before[is_same]]).reindex(variants.index)
    rows = variants.assign(
        original_translation=originals.translation,
        translation=sources.translation,
        original_negated=before.negated,
        negated=after.negated,
        original_cue_count=before.cue_count,
        cue_count=after.cue_count,
        status=sources.status.where(has_original, originals.status),
    )
    if reader.reading != "cues":
        # Only with a detector does a null polarity show which translation is the unusable one.
        rows["original_status"] = originals.status
    rows = _with_metrics(rows, definitions)
    if POLARITY_UNSURE.name in rows:
        # The judge was not asked about these rows, so they say nothing of the system's clarity.
        rows[POLARITY_UNSURE.name] = rows[POLARITY_UNSURE.name].where(is_read)
    return rows.drop(columns=["original_has_cue", "as_written"]).assign(
        original_cue_spans=before.cue_spans,
        cue_spans=after.cue_spans,
        as_written=variants.as_written,
    )


def parse_spans(text: str) -> list[Span]:
    return [(int(start), int(end)) for start, end in re.findall(r"(\d+)-(\d+)", text)]


def _with_metrics(rows: pd.DataFrame, definitions: Definitions) -> pd.DataFrame:
    """`rows` with a column for each metric. A metric is shown only the rows that it applies to."""
    columns = {}
    for name, metric in definitions.metrics.items():
        if metric.value:
            users = [
                user for user in definitions.experiments if metric in definitions.metrics_of(user)
            ]
            judged = rows[(rows.status == "ok") & rows.perturbation.isin(users)]
            values = metric.value(judged) if len(judged) else None
            column = pd.Series(values, index=judged.index, dtype="boolean").reindex(rows.index)
            columns[name] = within_denominator(column, metric, rows)
    return rows.assign(**columns)


@dataclass(frozen=True)
class RowMaker:
    """Translates variants and detects polarity, a part at a time."""

    translator: CachedTranslator
    reader: PolarityReader
    pair: Pair
    definitions: Definitions
    progress: Progress
    extend: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    """Adds the columns of --scope."""

    @cached_property
    def _screen(self) -> Screen:
        """One serves all the parts, since it remembers stock answers."""
        return Screen(self.pair)

    def rows(self, variants: Spool, margin: float | None, seed: int) -> Spool:
        if margin is None:
            return Spool.write(self._parts(variants.parts(), len(variants), "Translating"))
        drawn: list[pd.DataFrame] = []

        def measure(mask: np.ndarray) -> pd.DataFrame:
            parts = list(self._parts(variants.chosen(mask), mask.sum(), "Translating a sample"))
            drawn.extend(parts)
            return measures_of(parts, self.pair.source, self.definitions)

        frame = sampling.Frame.of(variants.parts(sampling.COLUMNS))
        weights = sampling.draw(frame, measure, self.definitions, margin, seed)
        rows = pd.concat(drawn).sort_index()
        return Spool.write([rows.assign(weight=weights[rows.index])])

    def repeats(self, rows: RowStore, seed: int) -> Repeats:
        """Translate a sample of the originals a second time, for the noise floor."""
        originals = draw_originals(rows, seed)
        results = translate_again(self.translator, originals, self._screen, self.progress)
        if results is None:
            return {"sample": SAMPLE, "answers": []}
        parts = rows.parts(["original", "source"])
        lines = pd.concat(part[part.original.isin(originals)] for part in parts)
        lines = lines.drop_duplicates("original").set_index("original", drop=False)
        usable = {text: result.text for text, result in results.items() if result.status == "ok"}
        lines = lines.assign(translation=pd.Series(usable, dtype="str"), is_of_variant=False)
        read = self.reader.read(lines.dropna()).reindex(originals)
        answers: list[Repeat] = []
        for original, negated, count in zip(originals, read.negated, read.cue_count, strict=True):
            answer: Repeat = {
                "original": original,
                "translation": results[original].text,
                "status": results[original].status,
                "cue_count": None if pd.isna(count) else int(count),
            }
            if pd.isna(count) and not pd.isna(negated):
                answer["negated"] = bool(negated)
            answers.append(answer)
        return {"sample": SAMPLE, "answers": answers}

    def _parts(
        self, parts: Iterable[pd.DataFrame], total: int, task: str
    ) -> Iterator[pd.DataFrame]:
        def report(start: int, size: int, _: str, done: float, pending: float) -> None:
            self.progress(task, start + size * (done / pending if pending else 1), total)

        start = 0
        for part in parts:
            texts = [*part.original.unique().tolist(), *part.source.tolist()]
            translations = self.translator.translate_all(texts, partial(report, start, len(part)))
            translations = screened(cleaned_translations(translations), self._screen)
            rows = make_rows(part, translations, self.reader, self.definitions)
            yield self.extend(rows) if self.extend else rows
            start += len(part)


def count_rows(rows: RowStore, sentences: SentenceCounts) -> RunCounts:
    """Add the rows' statuses to the counts, and warn if they tell of a faulty set-up."""
    tally = pd.concat(part.status.value_counts() for part in rows.parts(["status"]))
    tally = tally.groupby(level=0).sum().sort_values(ascending=False)
    statuses = {str(status): int(count) for status, count in tally.items()}
    counts = cast(RunCounts, {**sentences, "rows": statuses})
    usable, sample = statuses.get("ok", 0), rows.sample(_INSPECTED)
    if 2 * usable < len(rows):
        counts["unusable"] = _unusable_examples(sample)
        warn(
            f"over half of the rows are unusable ({describe_counts(statuses)}), "
            "so even the others are in no rate"
        )
        return counts
    if 10 * usable < 9 * len(rows):
        warn(f"over a tenth of the rows are in no rate ({describe_counts(statuses)})")
    if ORIGINAL_DROPPED.name in sample:
        judged = sample.dropna(subset=ORIGINAL_DROPPED.name).drop_duplicates("original")
        negated = int(judged.original_negated.sum())
        if len(judged) >= 10 and 3 * negated < len(judged):
            warn(
                f"only {negated:,} of {len(judged):,} unperturbed sentences come out negated; "
                "check that the model and the detector or judge suit the pair"
            )
    return counts


def _unusable_examples(sample: pd.DataFrame) -> list[UnusableExample]:
    """Three unusable translations of each status, with their sources."""
    rows = sample[sample.status != "ok"].drop_duplicates("sentence_id").groupby("status").head(3)
    has_status = "original_status" in rows
    is_variant = rows.original_status == "ok" if has_status else rows.original_negated.notna()
    sources = rows.source.where(is_variant, rows.original).str[:200]
    translations = rows.translation.where(is_variant, rows.original_translation).str[:200]
    return [
        {"status": status, "source": source, "translation": translation}
        for status, source, translation in zip(rows.status, sources, translations, strict=True)
    ]
