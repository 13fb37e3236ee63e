"""`audit`: the lines where any system's output lost, gained or reversed a negation."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from negprobe.audits.cues import CueTally
from negprobe.audits.filtering import copy_corpus
from negprobe.audits.lines import Auditor, LineStore, Row
from negprobe.audits.quality import QualityTally
from negprobe.audits.rates import parse_bound
from negprobe.audits.record import AuditRecord
from negprobe.audits.texts import Texts, Translations, input_files, read_texts
from negprobe.errors import recording_warnings, warn
from negprobe.files import prepare_output, text_hash
from negprobe.judging import open_judge
from negprobe.languages import Pair
from negprobe.plugins import (
    DetectorChoice,
    detectors_by_language,
    load_detector,
    optional_detector,
    plugin_name,
)
from negprobe.protocols import Detector, Judge, Progress, silent
from negprobe.reading.inputs import Sentences
from negprobe.reporting import audit_files, audit_summary
from negprobe.reporting.pages import counted
from negprobe.runs.fingerprints import plugin_hash
from negprobe.runs.folders import prepare
from negprobe.signature import answers_hash
from negprobe.version import __version__

_TASK = "Judging"
_MODEL_LINES_A_MINUTE = 1_800
"""This is the default judge's speed on news, on two cores, as docs/judge.md gives it."""
_ALL_LINES_COST = 7
_LONG_MINUTES = 10


@dataclass(frozen=True, eq=False, repr=False)
class Audit(AuditRecord):
    """The verdict on each line of one or more systems, with their error rates and worst lines."""

    def save(
        self, folder: str | os.PathLike[str] | None = None, *, overwrite: bool = False
    ) -> Path:
        """Write the audit's files, by default in a new folder under runs/, and return it."""
        return audit_files.save(self, prepare(audit_files.LAYOUT, folder, overwrite))

    def __repr__(self) -> str:
        return audit_summary.plain_summary(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.audit_html import audit_summary_html

        return audit_summary_html(self)


def audit(
    source: Sentences | None = None,
    translation: Translations | None = None,
    *,
    pair: str,
    table: str | os.PathLike[str] | None = None,
    columns: str | None = None,
    reference: Sentences | None = None,
    label: str | Iterable[str] | None = None,
    judge: str | Judge = "auto",
    all_lines: bool = False,
    detector: DetectorChoice = "default",
    fail_over: str | float | None = None,
    training: bool = False,
    filtered: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    device: str = "auto",
    no_cache: bool = False,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Audit:
    """Say what became of the negations of each source line in its translation.

    Each text is a list, a DataFrame or the `Path` of a file; the source and the reference may also
    name a sacreBLEU test set. For several systems, `translation` is a dict from names to texts.
    `table` is a table or a bilingual file that holds both the source and the translations, in the
    `columns` named. `judge` is "auto", "rules", a model's name or a `Judge`. `detector` reads the
    side that is not English, or the translation if neither is. `filtered` names a file for the
    corpus without its doubtful pairs. The other arguments are the flags of `negprobe audit`. Texts
    that are swapped or out of step are refused.
    """
    languages = Pair.parse(pair)
    most = None if fail_over is None else parse_bound(fail_over)
    detectors = _detectors(detector, languages, are_needed=judge == "rules")
    detector_hash = text_hash(" ".join(plugin_hash(one) for one in detectors if one is not None))
    out = None
    if filtered is not None:
        inputs = input_files(languages, table, source, translation, reference)
        out = prepare_output(filtered, "--filtered", inputs, overwrite)
    with recording_warnings() as warnings:
        texts = read_texts(
            source,
            translation,
            pair=languages,
            table=table,
            columns=columns,
            reference=reference,
            label=label,
            encoding=encoding,
            is_training=training or out is not None,
        )
        copy = copy_corpus(texts, out, columns, encoding) if out else None
        systems = tuple(texts.systems)
        tally = QualityTally(systems, languages.target) if texts.reference else None
        cues = CueTally(systems, languages)
        with open_judge(
            judge, languages, all_lines=all_lines, device=device, no_cache=no_cache
        ) as opened:
            if opened.settings.get("judge_weights"):
                _tell_of_cost(len(texts) * len(systems), all_lines or None in detectors)
            auditor = Auditor(languages, systems, detectors, opened)
            store = LineStore.of(_judged_blocks(texts, auditor, cues, tally, progress))
            judge_settings = opened.settings
            # The share of real errors was measured only with a detector on each side.
            flag_precision = "" if None in detectors else opened.flag_precision
        _warn_of_unusable(store, systems)

    is_named = len(systems) > 1 or bool(label) or isinstance(translation, Mapping)
    quality = tally.table().drop(columns=[] if is_named else ["system"]) if tally else None
    settings = {
        "negprobe": __version__,
        "pair": str(languages),
        "source": answers_hash(texts.source.sentences),
        **judge_settings,
        "detector": plugin_name(detector),
        "detector_hash": detector_hash,
    }
    return Audit(
        store,
        systems,
        is_named,
        texts.source.name,
        quality,
        settings,
        flag_precision,
        most,
        tuple(warnings),
        cues.table().drop(columns=[] if is_named else ["system"]),
        copy.write(store.measures) if copy else None,
    )


def _detectors(choice: DetectorChoice, pair: Pair, are_needed: bool) -> list[Detector | None]:
    """Give the source's and the translation's. Only a judge that reads can do without one."""
    known = detectors_by_language()
    is_for_source = pair.target == "en" or (pair.target in known and pair.source not in known)
    choices = [choice, "default"] if is_for_source else ["default", choice]
    load = load_detector if are_needed else optional_detector
    return list(map(load, choices, [pair.source, pair.target]))


def _judged_blocks(
    texts: Texts, auditor: Auditor, cues: CueTally, tally: QualityTally | None, progress: Progress
) -> Iterator[list[Row]]:
    done, total = 0, len(texts)

    def within_block(start: int, size: int, task: str, part: float, whole: float) -> None:
        if 0 < part < whole:
            progress(task, start + size * part / whole, total)

    progress(_TASK, 0, total)
    for block in texts.blocks():
        rows = auditor.rows(block, partial(within_block, done, len(block)))
        cues.add(rows)
        if tally:
            tally.add(rows, [str(line.reference) for line in block])
        yield rows
        progress(_TASK, done := done + len(block), total)


def _tell_of_cost(lines: int, all_lines: bool) -> None:
    minutes = lines / _MODEL_LINES_A_MINUTE * (_ALL_LINES_COST if all_lines else 1)
    if minutes < _LONG_MINUTES:
        return
    time = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    # This is no caveat of the result, so the audit doesn't keep it.
    with recording_warnings():
        warn(
            f"the model judge may take about {time} for {lines:,} lines on two cores, and less on "
            "a GPU or with its answers in the cache; --judge rules is much faster, and flags more "
            "right pairs"
        )


def _warn_of_unusable(store: LineStore, systems: Sequence[str]) -> None:
    for place, system in enumerate(systems):
        counts = store.measures.status.iloc[place :: len(systems)].value_counts()
        whose = f"{system}: " if len(systems) > 1 else ""
        if blank := counts["empty"]:
            warn(f"{whose}an empty translation counts as an error, in {counted(blank, 'line')}")
        if unusable := counts["wrong_language"] + counts["degenerate"]:
            warn(
                f"{whose}an answer that is no translation, such as an error message, a copy or a "
                f"loop, counts as an error, in {counted(unusable, 'line')}"
            )
