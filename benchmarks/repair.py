"""python -m benchmarks.repair --data FOLDER --out FOLDER

Fine-tunes the built-in models on ordinary and on augmented pairs from their own training data, and
prints each one's failed items on the suite and its chrF on the test pairs. A second run with the
same --out goes on where the first one stopped.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import negprobe
from negprobe.files import write_text
from negprobe.languages import Pair
from negprobe.reading.parallel import ParallelText
from negprobe.training.splitting import split_examples

KINDS = {"augmented": None, "counterfactual": "removed,inserted"}
CONTROL_PAIRS = 50_000


@dataclass(frozen=True)
class Experiment:
    """The steps for one language pair. Each is skipped if its file is in `folder`."""

    pair: str
    folder: Path
    updates: int
    judge: str

    def split(self, corpus: Path) -> None:
        """Split the corpus as `train` did for the built-in model."""
        if (self.folder / "test.tsv").exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        pair = Pair.parse(self.pair)
        split = split_examples(ParallelText((corpus,), pair), pair, seed=0)
        for name, part in [("train", split.train), ("test", split.test)]:
            write_text(self.folder / f"{name}.tsv", "".join(f"{s}\t{t}\n" for s, t in part))

    def pairs(self, arm: str, seed: int) -> Path:
        corpus, file = self.folder / "train.tsv", self.folder / f"{arm}-{seed}.tsv"
        if file.exists():
            return file
        if arm == "control":
            with corpus.open(encoding="utf-8") as stream:
                lines = list(stream)
            drawn = random.Random(seed).sample(lines, min(CONTROL_PAIRS, len(lines)))
            write_text(file, "".join(drawn))
        else:
            made = negprobe.augment(corpus, pair=self.pair, out=file, kinds=KINDS[arm], seed=seed)
            print(made, flush=True)
            # The same lines with their kinds, for reading and labelling.
            made.rows.to_csv(file.with_suffix(".csv"), index=False)
        return file

    def measure(self, arm: str, seed: int | None) -> tuple[negprobe.Check, float]:
        """Give the check and the chrF of an arm's model. With no seed it is the built-in one."""
        name = arm if seed is None else f"{arm}-{seed}-{self.updates}"
        model = "builtin" if seed is None else self.folder / "models" / name
        scores, saved = self.folder / f"{name}.json", self.folder / f"checks-{self.judge}" / name
        if not scores.exists():
            if seed is not None:
                pairs = self.pairs(arm, seed)
                negprobe.train(
                    pairs,
                    pair=self.pair,
                    init="builtin",
                    out=model,
                    updates=self.updates,
                    seed=seed,
                )
            test = negprobe.evaluate(table=self.folder / "test.tsv", pair=self.pair, model=model)
            write_text(scores, json.dumps({"chrf": test.chrf}))
        if not (saved / "check.json").exists():
            negprobe.check(pair=self.pair, model=model, judge=self.judge).save(saved)
        check = negprobe.load(saved)
        assert isinstance(check, negprobe.Check)
        chrf = json.loads(scores.read_text(encoding="utf-8"))["chrf"]
        print(f"{self.pair} {name}: {len(check.failures)} failed, chrF {chrf:.2f}", flush=True)
        return check, chrf


def report(pair: str, results: dict[tuple[str, int | None], tuple[negprobe.Check, float]]) -> None:
    rows = pd.DataFrame(
        {
            "arm": arm,
            "seed": "" if seed is None else seed,
            "score": 100 * check.score.rate,
            "failed": len(check.failures),
            **{name: round(rate.rate * rate.n) for name, rate in check.errors.items()},
            "chrF": chrf,
        }
        for (arm, seed), (check, chrf) in results.items()
    )
    print(f"\n{pair}\n{rows.round(2).to_string(index=False)}\n")
    means = rows.groupby("arm")[["failed", "chrF"]].mean()
    for arm in means.index.intersection(list(KINDS)):
        cut = 1 - means.failed[arm] / means.failed["control"]
        change = means.chrF[arm] - means.chrF["control"]
        print(f"{arm} against control: {cut:.1%} fewer failed items, chrF {change:+.2f}")
    for (arm, seed), (check, _) in results.items():
        if arm in KINDS:
            ranking = negprobe.compare(
                [results["control", seed][0], check], labels=["control", arm]
            )
            print(f"\nSeed {seed}\n{ranking.differences.to_string(index=False)}")
    phenomena = pd.DataFrame(
        {"arm": arm, **{name: 100 * rate.rate for name, rate in check.phenomena.items()}}
        for (arm, _), (check, _) in results.items()
    )
    print(f"\n{phenomena.groupby('arm', sort=False).mean().T.round(1)}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--out", type=Path, required=True, help="for the pairs, models and checks")
    parser.add_argument("--pairs", nargs="+", default=["en-ja", "en-zh"])
    parser.add_argument("--arms", nargs="+", choices=KINDS, default=["augmented"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--updates", type=int, default=300)
    parser.add_argument("--judge", choices=["auto", "rules"], default="auto")
    arguments = parser.parse_args()
    arms: list[tuple[str, int | None]] = [("as-it-is", None)]
    arms += [(arm, seed) for seed in arguments.seeds for arm in ["control", *arguments.arms]]
    for pair in arguments.pairs:
        experiment = Experiment(pair, arguments.out / pair, arguments.updates, arguments.judge)
        experiment.split(arguments.data / "tatoeba" / f"{pair}.tsv")
        report(pair, {arm: experiment.measure(*arm) for arm in arms})


if __name__ == "__main__":
    main()
