"""The tables of a run's page, where each rate has its meaning, direction and sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from negprobe.analysis.breakdowns import GROUPINGS
from negprobe.analysis.differences import PAIRING, paired
from negprobe.analysis.rates import estimate
from negprobe.protocols import Metric
from negprobe.reporting import tables
from negprobe.reporting.expectations import Expectation, expectations
from negprobe.reporting.pages import (
    WITH_INTERVAL,
    Cell,
    Grid,
    capitalised,
    counted,
    interval,
    quoted_line,
    reason_grid,
)
from negprobe.reporting.run_examples import RunExamples
from negprobe.runs.record import RunRecord

_MOST_OPEN_ROWS = 25
_GROUPS = {
    "direction": "direction",
    "length": "sentence length",
    "npi": "polarity item",
    "other_cues": "other negations in the original",
    "scope": "scope",
}


@dataclass(frozen=True)
class Share:
    n: int
    rate: float
    low: float
    high: float
    basis: str
    """Such as "24 of 704 rows, from 352 sentences"."""

    @classmethod
    def of(cls, rows: pd.DataFrame, metric: Metric) -> "Share":
        n, rate, low, high = estimate(rows, metric)
        sentences = rows.unit[rows[metric.name].notna()].nunique()
        basis = counted(n, "sentence" if n == sentences or metric.per_sentence else "row")
        if n and "weight" not in rows:
            basis = f"{round(rate * n):,} of {basis}"
        if n != sentences:
            noun = "distinct one" if metric.per_sentence else "sentence"
            basis += f", from {counted(sentences, noun)}"
        return cls(n, rate, low, high, basis)

    def as_text(self) -> str:
        return f"{self.basis} (95% interval {interval(self.low, self.high)})"

    def as_cell(self) -> Cell:
        if not self.n:
            return Cell("no rows")
        return Cell(f"{self.rate:.1%}", [interval(self.low, self.high), self.basis])


def rate_sections(run: RunRecord) -> dict[str, list[Grid]]:
    """Give the tables of each perturbation, and then the differences, under their headings."""
    sections = {}
    for name, expectation in expectations(run).items():
        rows = run.measures[run.measures.perturbation == name]
        metrics = run.definitions.metrics_of(name)
        heading = f"{capitalised(run.definitions.experiments[name].action)} ({name})"
        overall = _overall(rows, _repeated(run, name), metrics, expectation)
        sections[heading] = [overall, *_splits(run, name, rows)]
    if gaps := [*_differences(run), *_npi_effects(run)]:
        sections["Differences"] = gaps
    return sections


def _meaning(metric: Metric) -> str:
    return f"{capitalised(metric.definition)}. A share of the {metric.denominator}."


def _repeated(run: RunRecord, perturbation: str) -> pd.DataFrame | None:
    """Give the measures of a perturbation's noise floor, if the translator is noisy."""
    repeated = run.repeated if run.is_noisy else None
    return None if repeated is None else repeated[repeated.perturbation == perturbation]


def _overall(
    rows: pd.DataFrame,
    repeated: pd.DataFrame | None,
    metrics: Sequence[Metric],
    expectation: Expectation,
) -> Grid:
    def floor(metric: Metric) -> list[Cell]:
        if repeated is None:
            return []
        return [Share.of(repeated, metric).as_cell() if metric.name in repeated else Cell("–")]

    cells = []
    for metric in metrics:
        if (share := Share.of(rows, metric)).n:
            name = Cell(f"{metric.label} ({metric.name})", [_meaning(metric)])
            rate = Cell(f"{share.rate:.1%}", [interval(share.low, share.high)])
            direction = Cell(expectation.direction(metric))
            cells.append([name, rate, *floor(metric), Cell(share.basis), direction])
    floors = [] if repeated is None else [Cell("Noise floor", ["with nothing perturbed"])]
    header = [Cell("What is counted"), Cell("Rate", [WITH_INTERVAL]), *floors, Cell("Rests on")]
    note = expectation.text if cells else "No row could be judged."
    return Grid("", [*header, Cell("Measures")], cells, note)


def _splits(run: RunRecord, name: str, rows: pd.DataFrame) -> Iterator[Grid]:
    """Give the rates by distance, and by each grouping that has more than one group."""
    experiment, expectation = run.definitions.experiments[name], expectations(run)[name]
    is_control = run.definitions.controlled_by(name) is not None

    repeated = _repeated(run, name)

    def grid(by: str, groups: dict[str, pd.DataFrame], is_folded: bool) -> Grid:
        floors = {} if repeated is None else _groups(repeated, by, run.pair.source)
        # The near twins of `polarity_changed` are shown only where they say something else.
        twin = "fewer_cues" if by == "other_cues" else "negation_lost"
        hidden = {"no_cue", "negation_lost", "fewer_cues"}
        hidden -= set() if experiment.originals == "affirmative" else {twin}
        metrics = [
            metric
            for metric in run.definitions.metrics_of(name)
            if not metric.per_sentence and metric.name not in hidden
        ]
        label = _GROUPS.get(by, by)
        header = [Cell(metric.label, [expectation.direction(metric)]) for metric in metrics]
        cells = [
            [Cell(group), *(_cell(part, floors.get(group), metric) for metric in metrics)]
            for group, part in groups.items()
        ]
        note = "Under each rate are its 95% interval and what it rests on."
        return Grid(f"By {label}", [Cell(capitalised(label)), *header], cells, note, is_folded)

    if distances := _groups(rows, "distance", run.pair.source):
        yield grid("distance", distances, is_control or len(distances) > _MOST_OPEN_ROWS)
    for by in GROUPINGS:
        groups = _groups(rows, by, run.pair.source)
        if len(groups) > 1 or (groups and by == "scope"):
            yield grid(by, groups, is_folded=by != "scope")


def _groups(rows: pd.DataFrame, by: str, language: str) -> dict[str, pd.DataFrame]:
    if by == "distance":
        sizes = rows.groupby(rows.distance.abs())
        return {counted(int(str(size)), "word"): part for size, part in sizes}
    keys = pd.Series(GROUPINGS[by](rows, language), index=rows.index)
    return {str(group): part for group, part in rows.groupby(keys)}


def _cell(rows: pd.DataFrame, repeated: pd.DataFrame | None, metric: Metric) -> Cell:
    """Show a rate and, if there is one, its noise floor."""
    cell = Share.of(rows, metric).as_cell()
    if (
        repeated is None
        or metric.name not in repeated
        or not (floor := Share.of(repeated, metric)).n
    ):
        return cell
    note = f"noise floor {floor.rate:.1%} ({interval(floor.low, floor.high)})"
    return Cell(cell.text, [*cell.notes, note])


def _differences(run: RunRecord) -> Iterator[Grid]:
    gaps = tables.headline(tables.overall(run.differences))
    for (name, against), part in gaps.groupby(["perturbation", "against"], sort=False):
        experiment, other = (run.definitions.experiments[str(key)] for key in [name, against])
        sides = [run.measures[run.measures.perturbation == key.name] for key in [experiment, other]]
        is_paired = experiment.control == against
        rows = pd.concat(paired(sides[0], sides[1], PAIRING) if is_paired else sides)
        cells = []
        for gap in part.to_dict("records"):
            metric = run.definitions.metrics[gap["metric"]]
            bounds = f"{tables.points(gap['low'])} to {tables.points(gap['high'])}"
            sentences = rows.unit[rows[metric.name].notna()].nunique()
            cells.append(
                [
                    Cell(metric.label, [counted(sentences, "sentence")]),
                    Cell(f"{gap['rate']:.1%}", [counted(gap["n"], "row")]),
                    Cell(f"{gap['rate_against']:.1%}", [counted(gap["n_against"], "row")]),
                    Cell(f"{tables.points(gap['difference'])} points", [bounds]),
                    Cell(tables.p_value(gap["p"])),
                ]
            )
        header = [Cell("Rate"), Cell(experiment.name), Cell(other.name)]
        yield Grid(
            f"{capitalised(experiment.action)}, against {other.action}",
            [*header, Cell("Difference", [WITH_INTERVAL]), Cell("p")],
            cells,
            f"{'The rows are paired' if is_paired else 'All rows of each are counted'}. A "
            "difference is neither good nor bad; it may be chance if its interval holds zero.",
        )


def _npi_effects(run: RunRecord) -> Iterator[Grid]:
    for name, effects in run.npi_effects.groupby("perturbation", sort=False):
        cells = [
            [
                Cell(effect["item"], [counted(effect["n"], "row")]),
                Cell(f"{effect['rate']:.1%}"),
                Cell(f"{effect['rate_against']:.1%}"),
                Cell(
                    f"{tables.points(effect['difference'])} points",
                    [f"{tables.points(effect['low'])} to {tables.points(effect['high'])}"],
                ),
                Cell(tables.exact_p_value(effect["p_adjusted"])),
            ]
            for effect in effects.to_dict("records")
        ]
        header = [Cell("Item"), Cell("With the item"), Cell("With its neutral form")]
        yield Grid(
            f"Negated translations, by polarity item ({name})",
            [*header, Cell("Difference", [WITH_INTERVAL]), Cell("Adjusted p")],
            cells,
            "The two sentences of a row differ only in the item. A difference above zero means "
            "that the item brings a negation. The p-values are McNemar's, and those of single "
            "items are adjusted by Holm's method.",
        )


def count_sentences(run: RunRecord) -> list[str]:
    counts, rows = run.counts, sum(run.counts["rows"].values())
    probed = f"Of {counted(counts['read'], 'line')}, {counts['probed']:,} were probed"
    if len(counts["perturbations"]) > 1:
        each = (f"{tally['probed']:,} by {name}" for name, tally in counts["perturbations"].items())
        probed += f": {', '.join(each)}"
    sample = f", a weighted sample of {counts['variants']:,}" if "variants" in counts else ""
    return [
        f"{probed}.",
        f"The run has {counted(rows, 'row')}{sample}; each is a sentence and a variant.",
    ]


def left_out(run: RunRecord, examples: RunExamples) -> list[Grid]:
    """Say in words why sentences were skipped and rows are in no rate, with examples."""
    sizes: dict[str, list[str]] = {}
    for name, tally in run.counts["perturbations"].items():
        for reason, count in tally["skipped"].items():
            sizes.setdefault(reason, []).append(f"{name}: {counted(count, 'line')}")
        for reason, count in tally["skipped_cues"].items():
            sizes.setdefault(reason, []).append(f"{name}: {count:,} in lines that were probed")
    lines = run.counts.get("skipped_examples", {})
    skipped = [
        (
            reason,
            counts,
            [quoted_line(line["line"], line["text"]) for line in lines.get(reason, [])],
        )
        for reason, counts in sizes.items()
    ]
    unusable = [
        (status, [counted(n, "row")], [one.as_text() for one in examples.unusable_lines(status, 3)])
        for status, n in run.counts["rows"].items()
        if status != "ok"
    ]
    return [reason_grid("Skipped", skipped), reason_grid("Unusable rows", unusable)]
