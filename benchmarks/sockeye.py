"""python -m benchmarks.sockeye --model FOLDER --pair PAIR --input FILE

Times `negprobe translate` against `sockeye.translate` on the shuffled variants of FILE, for a
character-level model. Each is a whole command, start-up included, and they take turns.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import negprobe
from negprobe import defaults
from negprobe.translators.sockeye.environment import choose_environment
from negprobe.translators.sockeye.model import SockeyeFolder
from negprobe.translators.sockeye.translator import BATCH_SIZE


def timed(command: list[str], variables: dict[str, str]) -> tuple[float, list[str]]:
    start = time.perf_counter()
    result = subprocess.run(
        command, env=os.environ | variables, capture_output=True, encoding="utf-8", check=True
    )
    return time.perf_counter() - start, result.stdout.split("\n")[:-1]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--pair", required=True)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--lines", type=int, default=3000)
    parser.add_argument("--batch-size", type=int, default=BATCH_SIZE)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    model = SockeyeFolder.read(Path(arguments.model), arguments.model)
    environment = choose_environment(model.generation, None)
    environment.prepare()
    variants = dict.fromkeys(negprobe.perturb(arguments.input, perturb="shuffle").source)
    lines = [line for line in variants if len(line) <= model.max_source][: arguments.lines]

    with tempfile.TemporaryDirectory() as scratch:
        text, tokens = Path(scratch, "text.txt"), Path(scratch, "tokens.txt")
        text.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        spaced = (" ".join(line.replace(" ", "▁")) for line in lines)
        tokens.write_text("".join(f"{line}\n" for line in spaced), encoding="utf-8")
        batch = ["--batch-size", str(arguments.batch_size)]
        ours = [
            sys.executable,
            "-m",
            "negprobe",
            "translate",
            "--no-cache",
            "--pair",
            arguments.pair,
            *batch,
        ]
        ours += ["--model", arguments.model, "--input", str(text), "--device", "cpu"]
        theirs = [environment.python, "-m", "sockeye.translate", "--use-cpu", *batch]
        theirs += ["-m", arguments.model, "-i", str(tokens), "-b", str(defaults.BEAM)]
        rounds = [
            (timed(theirs, environment.variables), timed(ours, {}))
            for _ in range(arguments.repeats)
        ]

    direct, through = zip(*rounds, strict=True)
    speeds = []
    for name, results in [("sockeye.translate", direct), ("negprobe translate", through)]:
        rates = [len(lines) / seconds for seconds, _ in results]
        speeds.append(statistics.median(rates))
        print(f"{name}: {speeds[-1]:.1f} sentences a second ({min(rates):.1f} to {max(rates):.1f})")
    joined = (" ".join(line.replace(" ", "").replace("▁", " ").split()) for line in direct[0][1])
    same = sum(one == other for one, other in zip(joined, through[0][1], strict=True))
    print(f"{speeds[1] / speeds[0]:.1%} of the throughput; {same:,} of {len(lines):,} lines equal")


if __name__ == "__main__":
    main()
