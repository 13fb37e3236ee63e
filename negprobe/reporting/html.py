"""report.html, and what results show in a notebook."""

import base64
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from negprobe.analysis.breakdowns import GROUPINGS, make_breakdown
from negprobe.analysis.metrics import UNTOUCHED
from negprobe.plugins import detectors_by_language, load_detector
from negprobe.protocols import Span
from negprobe.reporting import summary, tables
from negprobe.reporting.findings import findings
from negprobe.runs.comparison import ComparisonRecord
from negprobe.runs.record import RunRecord
from negprobe.runs.rows import parse_spans

_EXAMPLES = 1_000

_SIDES = [["original", "source"], ["original_translation", "translation"]]
_FACTS = ["sentence_id", "perturbation", "distance", "npi", "status"]
_FLAGS = ["original_negated", "negated", "affected", "fewer_cues"]
_UNTOUCHED = [metric.name for metric in UNTOUCHED.values()]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("negprobe.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def summary_html(run: RunRecord) -> str:
    return _TEMPLATES.get_template("summary.html").render(_summary(run))


def comparison_html(comparison: ComparisonRecord) -> str:
    return _TEMPLATES.get_template("comparison.html").render(
        warnings=comparison.warnings,
        leads=summary.comparison_leads(comparison),
        tables=tables.run_differences(comparison.differences),
    )


def report_html(run: RunRecord, images: Mapping[str, bytes], most_rows: int | None = None) -> str:
    """One page that needs no other file. `images` holds a PNG for each metric."""
    pair = run.pair
    return _TEMPLATES.get_template("report.html").render(
        _summary(run),
        figures={
            run.definitions.metrics[name].label: base64.b64encode(png).decode()
            for name, png in images.items()
        },
        breakdowns=_breakdowns(run, pair.source),
        metrics=tables.metric_table(run),
        skipped=tables.named(run, "skipped"),
        examples=_examples(run, most_rows or _EXAMPLES) | {"languages": [pair.source, pair.target]},
        total=len(run.store),
    )


def _summary(run: RunRecord) -> dict[str, Any]:
    return {
        "run": run,
        "title": summary.title(run),
        "leads": summary.leads(run),
        "findings": findings(run),
        "tables": summary.main_tables(run),
        "counts": summary.count_lines(run),
    }


def _breakdowns(run: RunRecord, language: str) -> list[tables.Table]:
    """Those that have more than one group."""
    shown = []
    for by in GROUPINGS:
        rates = make_breakdown(run.measures, run.definitions, by, language, by_distance=False)
        # The rates by scope are among the main tables.
        if by != "scope" and rates.group.nunique() > 1:
            shown.append(
                tables.rate_table(f"Rates by {by}", tables.headline(tables.overall(rates)))
            )
    return shown


def _examples(run: RunRecord, most: int) -> dict[str, Any]:
    """Each distinct text is listed once with its cues, and rows refer to it by number."""
    rows = run.store.take(_draw(run.measures.perturbation, most))
    finders = [_finder("default", run.pair.source), _translation_finder(run, rows)]
    texts: list[tuple[str, list[Span]]] = []
    table = rows[[*_FACTS, *_FLAGS, *(name for name in _UNTOUCHED if name in rows)]].astype(object)
    for columns, find in zip(_SIDES, finders, strict=True):
        codes, distinct = pd.factorize(rows[columns].to_numpy().ravel())
        table[columns] = codes.reshape(-1, 2) + len(texts)
        texts += ((text, find(text)) for text in distinct)
    records = table.astype(object).where(table.notna(), None).to_dict("split")
    return {"columns": records["columns"], "rows": records["data"], "texts": texts}


def _draw(perturbations: "pd.Series[str]", most: int) -> np.ndarray:
    """At random, and as evenly as can be from the perturbations, so that a small one shows."""
    order = np.random.default_rng(0).permutation(len(perturbations))
    shuffled = perturbations.iloc[order]
    turns = shuffled.groupby(shuffled).cumcount().to_numpy()
    return order[np.argsort(turns, kind="stable")[:most]]


def _translation_finder(run: RunRecord, rows: pd.DataFrame) -> Callable[[str], list[Span]]:
    """The cues that the run's detector found. Runs of formats 1 and 2 did not save them."""
    if "cue_spans" not in rows:
        return _finder(run.settings["detector"], run.pair.target)
    saved = dict(zip(rows.original_translation, rows.original_cue_spans.fillna(""), strict=True))
    saved |= dict(zip(rows.translation, rows.cue_spans.fillna(""), strict=True))
    return lambda text: parse_spans(saved[text])


@cache
def _finder(name: str, language: str) -> Callable[[str], list[Span]]:
    """Only an installed detector: a saved run must not make negprobe import what it names."""
    if name not in detectors_by_language().get(language, []):
        return lambda _: []
    detect = load_detector(name, language).detect
    return lambda text: [(cue.start, cue.end) for cue in detect(text).cues if cue.kind != "idiom"]
