"""What a run says of its polarity when no detector read it."""

from negprobe.analysis.gates import too_unsure
from negprobe.analysis.metrics import POLARITY_UNSURE
from negprobe.reporting.pages import counted
from negprobe.runs.record import RunRecord
from negprobe.runs.settings import reading_of


def judge_warnings(run: RunRecord) -> list[str]:
    if reading_of(run.settings) != "polarity":
        return []
    messages = [
        f"the judge can't tell the polarity in {share:.1%} of the rows of {name}, so the rates of "
        "polarity say little of it; read its rows, or give --detector FILE.toml"
        for name, share in too_unsure(run.rates).items()
    ]
    usable = run.measures[run.measures.ok]
    asked = usable.groupby("perturbation", observed=True)[POLARITY_UNSURE.name].count()
    if names := ", ".join(asked.index[asked == 0]):
        messages.append(
            "the judge takes a translated polarity item for a negation, so there is no rate of "
            f"polarity for {names}; for one, give --detector FILE.toml"
        )
    return messages


def polarity_lines(run: RunRecord) -> list[str]:
    if (reading := reading_of(run.settings)) == "cues" or run.is_unusable:
        return []
    if reading == "text":
        return [f"Polarity: not measured, since {run.pair.target!r} had no detector and no judge"]
    unsure = run.measures[POLARITY_UNSURE.name]
    line = f"Polarity: read by the judge {run.settings['judge']}"
    if not unsure.count():
        line = "Polarity: not measured"
    else:
        line += (
            f", which was unsure in {unsure.sum():,} of {counted(unsure.count(), 'usable row')}; "
            "an unknown polarity is in no denominator"
        )
    if not (left_out := int((run.measures.ok & unsure.isna()).sum())):
        return [line]
    return [
        line,
        f"Left out of the rates of polarity: {counted(left_out, 'usable row')} with a polarity "
        "item, which the judge would take for a negation",
    ]
