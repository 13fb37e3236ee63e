"""python -m benchmarks.detection --data FOLDER [PART ...]"""

import argparse
import importlib
from pathlib import Path

PARTS = ["japanese", "chinese", "english", "treebanks", "ntrex", "audit", "speed"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the detectors on public gold data.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    print("| Detector | Data | Measure | Value | n |\n|---|---|---|---|---|")
    for part in arguments.parts:
        for score in importlib.import_module(f"{__package__}.{part}").measure(arguments.data):
            value = f"{score.value:.3f}" if score.value < 1000 else f"{score.value:,.0f}"
            print(f"| {score.detector} | {score.data} | {score.measure} | {value} | {score.n:,} |")


if __name__ == "__main__":
    main()
