"""python -m benchmarks.check [--only PART ...]

The part `speed` times whole processes. Leave the machine idle meanwhile.
"""

import argparse
import statistics
import tempfile
import warnings

import negprobe
from benchmarks.check import ceiling, faults, judge
from benchmarks.speed.timing import NEGPROBE, timed

PARTS = ("ceiling", "hard-items", "alone", "faults", "speed")
_PAIRS = ("en-ja", "en-zh")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parts = parser.parse_args().only
    warnings.simplefilter("ignore", negprobe.NegprobeWarning)
    if "ceiling" in parts:
        ceiling.measure()
    if "hard-items" in parts:
        judge.measure_hard_items()
    if "alone" in parts:
        judge.measure_alone()
    for pair in _PAIRS:
        if "faults" in parts:
            faults.measure(pair)
        if "speed" in parts:
            check = _seconds(["check", "--judge", "rules"], pair)
            run = _seconds(["run", "--perturb", "shuffle"], pair)
            print(f"{pair}: check {check:.1f} s, run {run:.1f} s, ratio {check / run:.2f}")


def _seconds(command: list[str], pair: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        flags = ["--pair", pair, "--model", "builtin", "--no-cache", "--out", out, "--overwrite"]
        return statistics.median(timed([*NEGPROBE, *command, *flags]).seconds for _ in range(3))


if __name__ == "__main__":
    main()
