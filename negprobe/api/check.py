"""`check`: one score for a translator, from pairs of sentences that differ by a negation."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

import pandas as pd

from negprobe.checks import storage
from negprobe.checks.explaining import Explainer
from negprobe.checks.floor import NOT_MEASURED, Flips, count_flips, draw_items
from negprobe.checks.gates import Bounds, Gate, GateResult, as_texts, gate_results
from negprobe.checks.item_judge import ItemJudge
from negprobe.checks.items import SIDES, CheckItem, ItemSet
from negprobe.checks.outcomes import LEXICAL_NEGATIVES
from negprobe.checks.record import CheckCounts, CheckRecord, CheckSettings
from negprobe.checks.suite import built_in_suite
from negprobe.errors import NegprobeError, recording_warnings, warn
from negprobe.files import files_hash, text_hash
from negprobe.judging import open_model
from negprobe.languages import Pair
from negprobe.plugins import DetectorChoice, load_detector, optional_detector, plugin_name
from negprobe.protocols import Progress, Translation, silent
from negprobe.reading.inputs import Sentences
from negprobe.reading.text import cleaned_translations, normalise
from negprobe.reporting import check_summary, tables
from negprobe.reporting.check_files import write_check_views
from negprobe.reporting.floor import check_warning
from negprobe.runs.fingerprints import plugin_hash
from negprobe.runs.folders import Destination, prepare
from negprobe.runs.labels import clean_label
from negprobe.runs.settings import translator_settings
from negprobe.screening import Screen, screened
from negprobe.signature import make_signature
from negprobe.translators.cache.translator import CachedTranslator
from negprobe.translators.loading import open_translator, require_pair
from negprobe.translators.options import ModelKeywords, ModelOptions
from negprobe.translators.repeating import may_vary, translate_again

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from negprobe.api.corpus import TrainingCorpus


@dataclass(frozen=True, eq=False, repr=False)
class Check(CheckRecord):
    """A translator's score, its errors and its weakest phenomena, with the items behind them."""

    @property
    def gates(self) -> list[GateResult]:
        """What became of each bound of `fail_under`."""
        return gate_results(self)

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.passed for gate in self.gates)

    def export(self, table: str = "rates", format: str = "markdown") -> str:
        """Give the table `rates`, `failures`, `rows` or `cues` as markdown, latex or csv."""
        return tables.export(check_summary.named(self, table), format)

    def plot(self, metric: str = "phenomena", *, ax: "Axes | None" = None) -> "Axes":
        """Draw the score of each phenomenon, or else `score` or `errors` as bars."""
        from negprobe.reporting.figures import plot_checks_on_axes
        from negprobe.reporting.series import View

        return plot_checks_on_axes([self], View(metric), ax)

    def save(
        self, folder: str | os.PathLike[str] | None = None, *, overwrite: bool = False
    ) -> Path:
        """Write the check's files, by default in a new folder under runs/, and return it."""
        return save_check(self, prepare(storage.LAYOUT, folder, overwrite))

    def __repr__(self) -> str:
        return check_summary.plain_summary(self)

    def _repr_html_(self) -> str:
        from negprobe.reporting.check_html import check_summary_html

        return check_summary_html(self)


def check(
    sentences: Sentences | None = None,
    *,
    pair: str,
    limit: int | None = None,
    seed: int = 0,
    judge: str | os.PathLike[str] = "auto",
    detector: DetectorChoice = "default",
    fail_under: Bounds = None,
    explain: bool = False,
    corpus: "TrainingCorpus | None" = None,
    label: str | None = None,
    column: str | None = None,
    encoding: str | None = None,
    split_sentences: bool = False,
    progress: Progress = silent,
    **model: Unpack[ModelKeywords],
) -> Check:
    """Score a translator on the built-in suite, or on items that are made from `sentences`.

    `sentences` is a list, a DataFrame or the `Path` of a file. With the columns `negative` and
    `affirmative` it is a table of items. The other arguments are the flags of `negprobe check`.
    `model` may also be a function or a `Translator`. `explain` finds the cause of each failure.
    `corpus` implies it, and is the training corpus's file, or its `Audit` or that one's folder.
    """
    languages = Pair.parse(pair)
    options = ModelOptions(**model, encoding=encoding, has_judge=judge != "rules")
    require_pair(languages, options)
    label = clean_label(label)
    polarity = (load_detector if judge == "rules" else optional_detector)(
        detector, languages.target
    )
    rules_hash = polarity and text_hash(plugin_hash(polarity) + files_hash([LEXICAL_NEGATIVES]))

    with recording_warnings() as warnings:
        whole = read_items(sentences, languages, options, column, split_sentences)
        drawn = whole.drawn(limit, seed)
        for bound in as_texts(fail_under):
            Gate.parse(bound, drawn.phenomena)
        sources = {sentence: normalise(sentence) for sentence in drawn.sentences()}
        counts = _counts(whole)
        with (
            open_model(
                judge, device=options.local_device, no_cache=options.no_cache, required=not polarity
            ) as reader,
            open_translator(languages, options, list(sources.values())) as translator,
        ):
            screen, explainer = Screen(languages), None
            if explain or corpus is not None:
                explainer = _explainer(
                    translator, languages, screen, corpus, detector, encoding, progress
                )
            item_judge = ItemJudge(polarity, reader, languages, progress)
            checker = _Checker(translator, screen, item_judge, progress)
            answers = checker.translate(sources.values())
            rows = checker.rows(drawn.items, answers)
            if 2 * (unusable := int((rows.outcome == "unusable").sum())) > len(rows):
                warn(
                    f"{unusable:,} of {len(rows):,} items have an unusable translation, so the "
                    "score says little about negation; check that the translator works and suits "
                    "the pair"
                )
            elif may_vary(translator):
                counts["flips"] = flips = checker.flips(drawn.items, rows, seed)
                if flips["broke"] or flips["mended"]:
                    warn(check_warning(flips))
            if explainer:
                rows = explainer.explained(drawn.items, rows, item_judge, progress)

    texts = (answers[source].text for source in sources.values())
    settings = translator_settings(translator, languages, options, texts) | {
        "input": whole.name,
        "suite": whole.version,
        "items": whole.content_hash(),
        **(reader.settings if reader else {"judge": "rules"}),
        "detector": plugin_name(detector) if polarity else None,
        "detector_hash": rules_hash,
        "limit": limit and int(limit),
        "seed": limit and int(seed),
        "split_sentences": split_sentences or None,
        "fail_under": as_texts(fail_under),
        "label": label,
    }
    return Check(
        rows,
        cast(CheckSettings, settings),
        counts,
        make_signature(settings),
        tuple(warnings),
        explanation=explainer.explanation if explainer else None,
    )


def _explainer(
    translator: CachedTranslator,
    pair: Pair,
    screen: Screen,
    corpus: "TrainingCorpus | None",
    detector: DetectorChoice,
    encoding: str | None,
    progress: Progress,
) -> Explainer:
    explainer = Explainer(translator.backend, pair, screen)
    if corpus is not None:
        # An audit loads SciPy's statistics, which is slow.
        from negprobe.api.corpus import read_corpus_cues

        cues = read_corpus_cues(corpus, pair, detector, encoding, progress)
        explainer.explanation["corpus"] = cues
    return explainer


@dataclass(frozen=True)
class _Checker:
    """Translates items and judges them. Its answers are keyed by the normalised sentences."""

    translator: CachedTranslator
    screen: Screen
    judge: ItemJudge
    progress: Progress

    def translate(self, sources: Iterable[str]) -> dict[str, Translation]:
        answers = self.translator.translate_all(sources, self.progress)
        return screened(cleaned_translations(answers), self.screen)

    def rows(self, items: Sequence[CheckItem], answers: Mapping[str, Translation]) -> pd.DataFrame:
        translations = [
            {side: answers[normalise(getattr(item, side))] for side in SIDES} for item in items
        ]
        return self.judge.rows(items, translations)

    def flips(self, items: Sequence[CheckItem], rows: pd.DataFrame, seed: int) -> Flips:
        """Translate a sample of the items again, and compare its outcomes with their `rows`."""
        places = draw_items(items, seed)
        sample = [items[place] for place in places]
        sources = (normalise(getattr(item, side)) for item in sample for side in SIDES)
        answers = translate_again(self.translator, sources, self.screen, self.progress)
        if answers is None:
            return NOT_MEASURED.copy()
        return count_flips(rows.iloc[places], self.rows(sample, answers))


def read_items(
    sentences: Sentences | None, pair: Pair, options: ModelOptions, column: str | None, split: bool
) -> ItemSet:
    if sentences is None:
        if column or split:
            flag = "--column" if column else "--split-sentences"
            raise NegprobeError(f"{flag} describes a file; give one with --input")
        return built_in_suite(pair.source)
    from negprobe.checks.own_items import own_items

    return own_items(
        sentences,
        pair,
        column=column,
        encoding=options.encoding,
        split_sentences=split,
        keep_tokens=options.takes_tokens,
    )


def _counts(items: ItemSet) -> CheckCounts:
    return {
        "read": items.read,
        "made": len(items.items),
        "skipped": [
            {"reason": skip.reason, "count": skip.count, "examples": list(map(list, skip.examples))}
            for skip in items.skipped
        ],
    }


def save_check(check: CheckRecord, destination: Destination) -> Path:
    return storage.save(check, destination, partial(write_check_views, check))


def load_check(folder: str | os.PathLike[str]) -> Check:
    return Check(**vars(storage.load(folder)))
