"""Small inputs with their right values, a row each. They are model-written and model-labelled."""

import csv
from pathlib import Path

import pytest

import negprobe

pytestmark = pytest.mark.quick

# The counts agree in these, so only a judge of meaning can get them right.
NEEDS_A_JUDGE = {"negation-in-the-wrong-clause"}


def cases(name):
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [pytest.param(row, id=row["kind"]) for row in rows if row["kind"] not in NEEDS_A_JUDGE]


@pytest.mark.parametrize("case", cases("detect.tsv"))
def test_detect(case):
    [found] = negprobe.detect([case["text"]], lang=case["lang"])
    assert found.negated == (case["negated"] == "true")


@pytest.mark.parametrize("case", cases("audit.tsv"))
def test_audit(case):
    result = negprobe.audit(
        [case["source"]], [case["translation"]], pair=case["pair"], judge="rules"
    )
    assert result.lines.verdict[0] != "unusable"
    assert (not result.suspects.empty) == (case["is_error"] == "true")


@pytest.mark.parametrize("case", cases("perturb.tsv"))
def test_perturb(case):
    def variants():
        return negprobe.perturb([case["sentence"]], perturb=case["perturbation"], lang=case["lang"])

    if case["variant"] == "SKIP":
        with pytest.raises(negprobe.NegprobeError, match=r"to probe \(skipped: 1 "):
            variants()
    else:
        assert list(variants().source) == [case["variant"]]
