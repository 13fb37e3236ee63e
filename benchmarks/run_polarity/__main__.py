"""python -m benchmarks.run_polarity --data FOLDER [--half odd] [--judge NAME] [--rows FILE]

The method and its thresholds were chosen on the odd-numbered lines of the built-in sample. The
model's answers are cached, so a run that is stopped carries on where it was.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

import negprobe
from benchmarks.judge.data import read_ntrex
from negprobe.files import ASSETS
from negprobe.judging import DEFAULT_MODEL, open_model
from negprobe.judging.polarity import PolarityJudge, Rendering
from negprobe.plugins import load_detector
from negprobe.protocols import Translation, silent
from negprobe.runs.polarity import ByJudge
from negprobe.runs.rows import make_rows
from negprobe.runs.variants import VARIANT_COLUMNS

SYSTEMS: dict[str, dict[str, Any]] = {
    "en-ja": {"model": "builtin"},
    "en-zh": {"model": "builtin"},
    "en-de": {"model": "google-t5/t5-small", "beam": 1},
}
# Each entry is one run of 40 sentences, with the most rows that are drawn of each perturbation.
RUNS = [
    {"remove": 40, "shuffle": 100, "remove-control": 15, "shuffle-control": 15},
    {"insert": 30},
]
NTREX_LINES = 40


def both_readings(sentences: list[str], pair: str, judge: PolarityJudge) -> pd.DataFrame:
    """Give rows with the detector's columns, and the judge's under names that end in _judge."""
    tables = []
    for sizes in RUNS:
        run = negprobe.run(sentences, perturb=list(sizes), pair=pair, limit=40, **SYSTEMS[pair])
        rows = run.rows[(run.rows.status == "ok") & (run.rows.other_cues == 0)]
        rows = rows.sample(frac=1, random_state=0)
        rows = pd.concat(rows[rows.perturbation == name][:size] for name, size in sizes.items())
        sources = [*rows.original, *rows.source]
        answers = map(Translation, [*rows.original_translation, *rows.translation])
        variants = rows[[*VARIANT_COLUMNS, "as_written"]]
        judged = make_rows(
            variants.assign(original_has_cue="insert" not in sizes),
            dict(zip(sources, answers, strict=True)),
            ByJudge(judge),
            run.definitions.limited_to("polarity"),
        )
        columns = ["original_negated", "negated", "polarity_changed"]
        asked = judged.dropna(subset="polarity_unsure")
        tables.append(rows.join(asked[columns].add_suffix("_judge"), how="inner"))
    return pd.concat(tables).assign(pair=pair)


def agreement(rows: pd.DataFrame) -> str:
    told = rows.dropna(subset="polarity_changed_judge")
    agree = (told.negated == told.negated_judge) & (
        told.original_negated == told.original_negated_judge
    )
    return (
        f"{len(rows)} | {1 - len(told) / len(rows):.0%} | {agree.sum()} of {len(told)} | "
        f"{rows.polarity_changed.mean():.0%} | {told.polarity_changed_judge.mean():.0%}"
    )


def korean(folder: Path, start: int) -> dict[str, tuple[bool, list[Rendering]]]:
    """Give right translations of each kind, with the polarity of their sources."""
    written = pd.read_csv(Path(__file__).with_name("model-written-korean.tsv"), sep="\t")
    pairs = written.to_dict("records")
    references = {line.source: line.translation for line in read_ntrex(folder / "ntrex", "ko")}
    lines = list(references)[start::2]

    def originals(perturbation: str) -> list[Rendering]:
        rows = negprobe.perturb(lines, perturb=perturbation, limit=NTREX_LINES)
        first = rows.drop_duplicates("sentence_id")
        return [
            Rendering(original, source, references[lines[number - 1]], False)
            for number, original, source in zip(
                first.sentence_id, first.original, first.source, strict=True
            )
        ]

    def side(name: str) -> list[Rendering]:
        return [
            Rendering(one["negative"], one["affirmative"], one[f"{name}_ko"], name != "negative")
            for one in pairs
        ]

    return {
        "Model-written, negated": (True, side("negative")),
        "Model-written, affirmative": (False, side("affirmative")),
        "NTREX, negated": (True, originals("remove")),
        "NTREX, affirmative": (False, originals("insert")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=["even", "odd"], default="even")
    parser.add_argument("--judge", default=DEFAULT_MODEL)
    parser.add_argument("--rows", type=Path, help="Write the rows with both readings, as CSV.")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", negprobe.NegprobeWarning)
    start = 1 if arguments.half == "even" else 0
    sentences = (ASSETS / "sample" / "en.txt").read_text("utf-8").splitlines()[start::2]
    with open_model(arguments.judge, required=True) as model:
        assert model
        judge = PolarityJudge(model, load_detector("default", "en"), "en", silent)
        rows = pd.concat(both_readings(sentences, pair, judge) for pair in SYSTEMS)
        if arguments.rows:
            rows.to_csv(arguments.rows, index=False)
        print("| Rows of | Into | Rows | Unsure | Agree | Changed, by detector | By judge |")
        for name, part in rows.groupby("perturbation", sort=False):
            for pair, some in [*part.groupby("pair", sort=False), ("all", part)]:
                print(f"| {name} | {pair} | {agreement(some)} |")
        print("| Korean | Lines | Unsure | Read with the source's polarity |")
        for name, (polarity, lines) in korean(arguments.data, start).items():
            told = [negated for negated in judge.negated(lines) if negated is not None]
            right = f"{told.count(polarity)} of {len(told)}"
            print(f"| {name} | {len(lines)} | {len(lines) - len(told)} | {right} |", flush=True)


if __name__ == "__main__":
    main()
