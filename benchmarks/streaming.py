"""python -m benchmarks.streaming --input PAIRS.tsv --pair PAIR [--preset NAME] [PAIRS ...]

The peak memory and time that negprobe takes to split and segment a corpus for Sockeye. The input
is repeated, with numbered sources, to each size.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

from negprobe.languages import Pair
from negprobe.protocols import silent
from negprobe.reading.parallel import ParallelText
from negprobe.training.settings import TrainingSettings
from negprobe.training.sockeye.data import choose_sides, prepare_folder
from negprobe.training.sockeye.flags import load_preset


def prepare(corpus: Path, pair: Pair, preset_name: str, size: int) -> None:
    start = time.perf_counter()
    text = ParallelText((corpus,), pair)
    settings = TrainingSettings(text, corpus.with_name("model"), "sockeye", preset_name)
    preset = load_preset(settings)
    prepare_folder(settings, preset, choose_sides(settings, preset), silent)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{size:,} pairs: {peak:.0f} MB at the peak, {time.perf_counter() - start:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--pair", type=Pair.parse, required=True)
    parser.add_argument("--preset", default="trinh2021")
    parser.add_argument("sizes", type=int, nargs="*", default=[16_000, 1_600_000])
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            corpus = Path(scratch, "pairs.tsv")
            with corpus.open("wb") as out, arguments.input.open("rb") as lines:
                for number in range(size):
                    if not (line := lines.readline()):
                        lines.seek(0)
                        line = lines.readline()
                    out.write(b"%d %s\n" % (number, line.rstrip()))
            # A process of its own for each size, so that the peak is that size's.
            process = multiprocessing.get_context("spawn").Process(
                target=prepare, args=[corpus, arguments.pair, arguments.preset, size]
            )
            process.start()
            process.join()


if __name__ == "__main__":
    main()
