"""Several checks on the items that all of them have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from negprobe.analysis.paired import paired_difference, with_verdicts
from negprobe.checks.gates import Gate, GateResult
from negprobe.checks.items import SIDES
from negprobe.checks.record import CheckRecord, Rate, by_phenomenon
from negprobe.errors import NegprobeError, recording_warnings, warn
from negprobe.runs.labels import run_labels
from negprobe.signature import differing_settings, judged_alike

_LEAST_SHARED = 0.5
_RESULTS = ["outcome", "faulty_side", *(f"{side}_translation" for side in SIDES)]
_RENAMED = {
    "rate": "score",
    "rate_against": "score_against",
    "only_against": "broke",
    "only_system": "mended",
}


@dataclass(frozen=True, eq=False, repr=False)
class RankingRecord:
    checks: tuple[CheckRecord, ...]
    ranking: pd.DataFrame
    """Each check's score on the shared items, best first. `rank` is 1 plus the number of checks
    that are really better."""
    differences: pd.DataFrame
    """Every check against each one before it. `is_real` allows for the number of these tests."""
    phenomena: pd.DataFrame
    """The same for each phenomenon, of each later check against the first."""
    changes: pd.DataFrame
    """The items that broke or were mended in each later check, against the first."""
    gates: tuple[GateResult, ...]
    warnings: tuple[str, ...]


def rank_checks(checks: tuple[CheckRecord, ...], fail_under: Sequence[str]) -> RankingRecord:
    names = {name for check in checks for name in check.phenomena}
    gates = [Gate.parse(text, names, comparing=True) for text in fail_under]
    labels = run_labels(checks)
    shared = dict(zip(labels, _shared_rows(checks), strict=True))
    first, *later = labels
    share = len(shared[first]) / max(len(check.rows) for check in checks)
    with recording_warnings() as warnings:
        for check, label in zip(checks, labels, strict=True):
            for message in check.warnings:
                warn(f"{label}: {message}")
            if differing := differing_settings(checks[0].settings, check.settings):
                warn(f"{first} and {label} differ in more than the model: {differing}")
        if share < 1:
            warn(f"the checks share {len(shared[first]):,} items; the ranking is of those alone")
    differences = with_verdicts(
        [
            {"check": label, "against": against, **_compared(shared[label], shared[against])}
            for against, label in combinations(labels, 2)
        ]
    )
    phenomena = pd.concat(
        [_by_phenomenon(shared[label], shared[first], label, first) for label in later],
        ignore_index=True,
    )
    changes = [_changes(shared[label], shared[first], label, first) for label in later]
    results = [
        GateResult(f"{label}: {result.name}", result.passed, f"{label}: {result.message}")
        for check, label in zip(checks[1:], later, strict=True)
        for result in _gated(
            gates, check, checks[0], _against(first, label, differences, phenomena), share
        )
    ]
    return RankingRecord(
        checks,
        _ranking(shared, differences),
        differences,
        phenomena,
        pd.concat(changes, ignore_index=True),
        tuple(results),
        tuple(warnings),
    )


def _shared_rows(checks: Sequence[CheckRecord]) -> list[pd.DataFrame]:
    """Items are matched by their text. All get the first check's order, lines and phenomena."""
    keyed = [check.rows.drop_duplicates(list(SIDES)).set_index(list(SIDES)) for check in checks]
    first = keyed[0][np.all([keyed[0].index.isin(rows.index) for rows in keyed], axis=0)]
    if first.empty:
        raise NegprobeError(
            "the checks share no item; make them with the same --input, --limit and --seed"
        )
    return [
        rows.loc[first.index].assign(**first[["sentence_id", "phenomena"]]).reset_index()
        for rows in keyed
    ]


def _compared(rows: pd.DataFrame, base: pd.DataFrame) -> dict[str, float]:
    passed, passed_before = ((side.outcome == "passed").to_numpy() for side in [rows, base])
    gap = paired_difference(passed, passed_before, pd.factorize(base.sentence_id)[0])
    return {_RENAMED.get(name, name): value for name, value in gap._asdict().items()}


def _by_phenomenon(rows: pd.DataFrame, base: pd.DataFrame, label: str, first: str) -> pd.DataFrame:
    names = {"check": label, "against": first}
    return with_verdicts(
        [
            {**names, "phenomenon": name, **_compared(rows.loc[part.index], part)}
            for name, part in by_phenomenon(base).items()
        ]
    )


def _ranking(shared: dict[str, pd.DataFrame], differences: pd.DataFrame) -> pd.DataFrame:
    real = differences[differences.is_real]
    beaten = real.against.where(real.difference > 0, real.check).value_counts()
    records = [
        {"rank": 1 + beaten.get(label, 0), "check": label, **Rate.of(rows, "passed")._asdict()}
        for label, rows in shared.items()
    ]
    table = pd.DataFrame(records).rename(columns={"rate": "score"})
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    # A check can't rank above one that has a higher score.
    return table.assign(rank=table["rank"].cummax())


def _changes(rows: pd.DataFrame, base: pd.DataFrame, label: str, first: str) -> pd.DataFrame:
    passed, passed_before = rows.outcome == "passed", base.outcome == "passed"
    names = pd.DataFrame({"check": label, "against": first}, index=rows.index)
    names["change"] = passed.map({True: "mended", False: "broke"})
    now, before = (side[_RESULTS].assign(ruling=side.get("ruling", "")) for side in [rows, base])
    parts = [names, rows[["sentence_id", "phenomena", *SIDES]], now, before.add_suffix("_against")]
    table = pd.concat(parts, axis="columns")
    return table[passed != passed_before].sort_values("change", kind="stable")


def _against(
    first: str, label: str, differences: pd.DataFrame, phenomena: pd.DataFrame
) -> dict[str | None, float]:
    """Give the change of a check's score under None, and that of each phenomenon."""
    overall = differences[(differences.check == label) & (differences.against == first)]
    parts = phenomena[phenomena.check == label]
    found: dict[str | None, float] = dict(zip(parts.phenomenon, parts.difference, strict=True))
    return found | {None: float(overall.difference.iloc[0])}


def _gated(
    gates: Sequence[Gate],
    check: CheckRecord,
    base: CheckRecord,
    changes: dict[str | None, float],
    share: float,
) -> Iterator[GateResult]:
    for gate in gates:
        yield gate.on_change(changes.get(gate.phenomenon)) if gate.is_fall else gate.on_score(check)
    if not any(gate.is_fall for gate in gates):
        return
    if not judged_alike(base.settings, check.settings):
        yield GateResult(
            "judge",
            False,
            "the first check was judged in another way, so a fall can't be checked; "
            "make the checks with the same --judge and --detector",
        )
    if share < _LEAST_SHARED:
        yield GateResult(
            "shared items",
            False,
            f"only {share:.1%} of the items are shared, so a fall can't be checked; "
            "make the checks with the same --input, --limit and --seed",
        )
