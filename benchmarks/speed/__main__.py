"""python -m benchmarks.speed --data FOLDER [--device cuda] [--pair PAIR] [--only PART ...]

Times whole processes, one after another. Leave the machine idle meanwhile.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

from benchmarks.speed import effort, margin, rivals, scale
from negprobe.reading.text import read_lines

PARTS = ("builtin", "t5", "full-size", "effort", "scale", "margin")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--pair", default="en-ja", help="of the built-in model")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="default: all but full-size")
    parser.add_argument("--size", type=float, default=1, help="multiplies the timed jobs")
    parser.add_argument("--draws", type=int, default=100, help="of the --margin simulation")
    arguments = parser.parse_args()
    parts = arguments.only or [part for part in PARTS if part != "full-size"]
    pair, device = arguments.pair, arguments.device

    def limits(greedy: int, beam: int) -> dict[int, int]:
        return {1: round(greedy * arguments.size), 4: round(beam * arguments.size)}

    pairs = read_lines(arguments.data / "tatoeba" / "en-ja.tsv", ["en"])
    lines = list(dict.fromkeys(line.partition("\t")[0] for line in pairs))
    random.Random(0).shuffle(lines)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NEGPROBE_CACHE"] = str(Path(scratch, "cache"))
        # The timed jobs get little more text than they probe.
        whole, some = Path(scratch, "tatoeba.txt"), Path(scratch, "some.txt")
        whole.write_text("\n".join(lines), encoding="utf-8")
        some.write_text("\n".join(lines[: round(20_000 * arguments.size)]), encoding="utf-8")
        jobs = []
        if "builtin" in parts:
            jobs.append(rivals.Job("builtin", pair, some, limits(2500, 1000)))
        if "t5" in parts:
            news = arguments.data / "ntrex" / "newstest2019-src.eng.txt"
            prefix = "translate English to German: "
            jobs.append(rivals.Job("google-t5/t5-small", "en-de", news, limits(20, 7), prefix))
        if "full-size" in parts:
            from benchmarks.speed.full_size import write_model

            model = write_model(pair, Path(scratch, "full-size"))
            jobs.append(rivals.Job(str(model), pair, some, limits(500, 300)))
        print(rivals.HEADER if jobs else "")
        for job in jobs:
            rivals.compare(job, device)
        if "effort" in parts:
            effort.compare(lines, pair)
        if "scale" in parts:
            scale.grow(lines)
        if "margin" in parts:
            margin.simulate(whole, pair, device, arguments.draws)


if __name__ == "__main__":
    main()
