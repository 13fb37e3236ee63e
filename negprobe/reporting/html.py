"""report.html, and the summary that a run shows in a notebook."""

import base64
from collections.abc import Mapping
from typing import Any

import jinja2

from negprobe.analysis.metrics import METRICS
from negprobe.reporting import summary
from negprobe.results import Run, rows_of

_EXAMPLES = 8

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("negprobe.reporting"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def summary_html(run: Run) -> str:
    return _TEMPLATES.get_template("summary.html").render(_summary(run))


def report_html(run: Run, images: Mapping[str, bytes]) -> str:
    """One page that needs no other file. `images` holds a PNG for each metric."""
    return _TEMPLATES.get_template("report.html").render(
        _summary(run),
        figures={
            METRICS[name].label: base64.b64encode(png).decode() for name, png in images.items()
        },
        examples=_examples(run),
        target=run.settings["pair"].partition("-")[2],
    )


def _summary(run: Run) -> dict[str, Any]:
    return {
        "run": run,
        "title": summary.title(run),
        "header": summary.RATE_HEADER,
        "rates": summary.overall_rates(run),
        "counts": summary.count_lines(run),
    }


def _examples(run: Run) -> dict[str, list[Any]]:
    """A few rows of each outcome, drawn at random and from different sentences."""
    judged = rows_of(run).sample(20_000).query("status == 'ok'").sample(frac=1, random_state=0)
    examples = {}
    for name in judged.perturbation.unique():
        for changed, outcome in [(True, "polarity changed"), (False, "polarity unchanged")]:
            rows = judged[(judged.perturbation == name) & (judged.polarity_changed == changed)]
            if len(rows):
                chosen = rows.drop_duplicates("sentence_id").head(_EXAMPLES)
                examples[f"{name}: {outcome}"] = chosen.sort_index().to_dict("records")
    return examples
