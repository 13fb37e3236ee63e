"""Why a run or a comparison fails, so that its command exits 1."""

from collections.abc import Sequence

from negprobe.analysis.gates import (
    Threshold,
    unjudged_breaches,
    unsure_breaches,
    untouched_breaches,
)
from negprobe.languages import Pair
from negprobe.runs.comparison import ComparisonRecord
from negprobe.runs.design import Perturbations, make_design
from negprobe.runs.labels import run_labels
from negprobe.runs.polarity import choose_detector, planned_reading
from negprobe.runs.record import RunRecord
from negprobe.signature import judged_alike

_LEAST_PAIRED = 0.5


def parse_thresholds(
    texts: Sequence[str],
    perturb: Perturbations | None,
    pair: str,
    recipe: str | None,
    scoped: bool,
    detector: str | None,
    judge: str,
) -> list[Threshold]:
    """The thresholds of a run that is still to be made, so that a mistake in one costs no work."""
    if not texts:
        return []
    languages = Pair.parse(pair)
    design = make_design(perturb, languages.source, recipe=recipe, scoped=scoped)
    chosen = choose_detector(design, languages, detector, judge)
    definitions = design.definitions.limited_to(planned_reading(languages, chosen, judge))
    return [Threshold.parse(text, [definitions]) for text in texts]


def run_breaches(run: RunRecord, thresholds: Sequence[Threshold]) -> list[str]:
    """An unusable run fails even with no threshold."""
    if not (thresholds or run.is_unusable):
        return []
    breaches = unjudged_breaches(run.measures, thresholds) + unsure_breaches(run.rates, thresholds)
    for threshold in thresholds:
        if not threshold.is_rise:
            breaches += threshold.breaches(run.rates, run.definitions)
    return breaches


def comparison_breaches(comparison: ComparisonRecord, thresholds: Sequence[Threshold]) -> list[str]:
    breaches = []
    labels = run_labels(comparison.runs)
    for run, label in zip(comparison.runs, labels, strict=True):
        found = run_breaches(run, thresholds)
        if thresholds and label != labels[0]:
            found += untouched_breaches(comparison.untouched[comparison.untouched.run == label])
            if comparison.paired[label] < _LEAST_PAIRED and not run.is_unusable:
                found.append(
                    f"only {comparison.paired[label]:.1%} of the rows pair with the first run's, "
                    "so a rise can't be checked; run both on the same sentences"
                )
            bounds_polarity = any(one.is_rise and one.metric != "affected" for one in thresholds)
            if bounds_polarity and not judged_alike(comparison.runs[0].settings, run.settings):
                found.append(
                    "the first run's polarity was read in another way, so a rise can't be "
                    "checked; make the runs with the same --judge and --detector"
                )
            gaps = comparison.differences[comparison.differences.run == label]
            for threshold in thresholds:
                if threshold.is_rise:
                    found += threshold.breaches(gaps, run.definitions)
        breaches += [f"{label}: {breach}" for breach in found]
    return breaches
