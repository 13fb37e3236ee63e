"""What a run says of its polarity when no detector read it."""

from negprobe.analysis.gates import too_unsure
from negprobe.analysis.metrics import POLARITY_UNSURE
from negprobe.reporting.pages import counted
from negprobe.runs.record import RunRecord
from negprobe.runs.settings import reading_of


def judge_warnings(run: RunRecord) -> list[str]:
    if reading_of(run.settings) != "polarity":
        return []
    return [
        f"the judge can't tell the polarity in {share:.1%} of the rows of {name}, so the rates of "
        "polarity say little of it; read its rows, or give --detector FILE.toml"
        for name, share in too_unsure(run.rates).items()
    ]


def polarity_lines(run: RunRecord) -> list[str]:
    if (reading := reading_of(run.settings)) == "cues" or run.is_unusable:
        return []
    if reading == "text":
        return [f"Polarity: not measured, since {run.pair.target!r} had no detector and no judge"]
    unsure = run.measures[POLARITY_UNSURE.name]
    return [
        f"Polarity: read by the judge {run.settings['judge']}, which was unsure in "
        f"{unsure.sum():,} of {counted(unsure.count(), 'usable row')}; an unknown polarity is "
        "in no denominator"
    ]
