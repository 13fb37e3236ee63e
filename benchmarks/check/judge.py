"""What the model judge adds to a check, and how well it does with no detector."""

import csv
from pathlib import Path

import pandas as pd

import negprobe
from benchmarks.check import ceiling
from negprobe.checks.rereading import reread
from negprobe.judging import open_model
from negprobe.protocols import silent

_HARD_ITEMS = Path(__file__).with_name("model-written-hard-items.tsv")
_CASES = {
    "Right, in two clauses": ("clauses", "negative_translation"),
    "Negation in the wrong clause": ("clauses", "wrong_clause"),
    "Right, with no negation where the source has one, or the reverse": (
        "rephrased",
        "negative_translation",
    ),
}
_SAMPLE = 100


def hard_items(language: str, case: str, judge: str) -> negprobe.Check:
    kind, column = _CASES[case]
    table = pd.read_csv(_HARD_ITEMS, sep="\t", quoting=csv.QUOTE_NONE)
    rows = table[(table.kind == kind) & (table.language == language)]
    answers = dict(zip(rows.negative, rows[column], strict=True))
    answers |= zip(rows.affirmative, rows.affirmative_translation, strict=True)
    return negprobe.check(
        rows[["negative", "affirmative"]],
        pair=f"en-{language}",
        model=lambda sentences: [answers[sentence] for sentence in sentences],
        judge=judge,
    )


def measure_hard_items() -> None:
    """The rules were chosen on the odd-numbered items."""
    print("| Translations | Into | Judge | Pass | Of the even items |\n|---|---|---|---|---|")
    for case in _CASES:
        for language in [*ceiling.LANGUAGES, "ko"]:
            for judge in ["auto"] if language == "ko" else ["rules", "auto"]:
                passed = hard_items(language, case, judge).rows.outcome == "passed"
                cells = [f"{part.sum()} of {len(part)}" for part in [passed, passed[1::2]]]
                print(f"| {case} | {language} | {judge} | {' | '.join(cells)} |", flush=True)


def measure_alone() -> None:
    """Set the model alone beside the detector alone, on usable items of even number."""
    checks = {f"Right, {name}": ceiling.check_of(name, "rules") for name in ceiling.LANGUAGES}
    for pair in ["en-ja", "en-zh"]:
        checks[f"Built-in {pair}"] = negprobe.check(pair=pair, model="builtin", judge="rules")
    print("| Translations | Items | Detector's score | Model's | Agree |\n|---|---|---|---|---|")
    with open_model("auto", required=True) as model:
        assert model
        for name, check in checks.items():
            rows = check.rows[
                (check.rows.sentence_id % 2 == 0) & (check.rows.outcome != "unusable")
            ]
            rows = rows.sample(min(_SAMPLE, len(rows)), random_state=0)
            alone = reread(rows.assign(outcome="passed"), model, "en", False, silent)
            counted, read = rows.outcome == "passed", alone.outcome == "passed"
            shares = [f"{part.mean():.0%}" for part in [counted, read, counted == read]]
            print(f"| {name} | {len(rows)} | {' | '.join(shares)} |", flush=True)
