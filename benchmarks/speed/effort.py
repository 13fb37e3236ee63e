"""Whether a small question costs little: --limit, --margin, and `detect` on one line."""

import statistics
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

import negprobe
from benchmarks.speed.timing import NEGPROBE, timed
from negprobe.translators.catalogue import builtin_models

_REPEATS = 3
_SCRIPT_SHARE = 40
"""The transformers script gets one in this many of the sentences, and its time is scaled up."""


def compare(lines: list[str], pair: str) -> None:
    print("| Work | Time | Against | Time | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def text_file(texts: Sequence[str]) -> Path:
            path = scratch / f"{len(texts)}.txt"
            path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
            return path

        run = [*NEGPROBE, "run", "--perturb", "shuffle", "--pair", pair, "--model", "builtin"]
        run += ["--device", "cpu", "--no-cache", "--out", str(scratch / "run"), "--overwrite"]
        timed([*run, "--limit", 1])  # so that the model is converted

        long, short = (text_file(list(islice(cycle(lines), size))) for size in [200_000, 2_000])
        limited = [_median([*run, "--limit", 100, "--input", file]) for file in [long, short]]
        _row("--limit 100 from 200,000 lines", "from 2,000", *limited)

        detect = [*NEGPROBE, "detect", "--lang", "en", "--input", text_file(["I do not know."])]
        _row("detect on one line", "--help", _median(detect), _median([*NEGPROBE, "--help"]))

        sampled = timed([*run, "--beam", 1, "--margin", 0.03, "--input", text_file(lines)]).seconds
        variants = negprobe.perturb(lines, perturb="shuffle")
        # In a run's order the script's batches hold like sentences, which is to its advantage.
        texts = _distinct_texts(variants)
        part = _distinct_texts(variants[variants.sentence_id % _SCRIPT_SHARE == 0])
        script = [Path(__file__).with_name("plain_transformers.py"), builtin_models()[pair]]
        start, whole = (
            timed([*script, "", 1, "cpu"], text_file(given)).seconds for given in [part[:1], part]
        )
        scaled = start + (whole - start) * len(texts) / len(part)
        _row(f"transformers on {len(texts):,} sentences", "--margin 0.03", scaled, sampled)


def _distinct_texts(variants: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(variants[["original", "source"]].to_numpy().ravel()))


def _median(arguments: Sequence[object]) -> float:
    return statistics.median(timed(arguments).seconds for _ in range(_REPEATS))


def _row(work: str, against: str, seconds: float, other_seconds: float) -> None:
    ratio = seconds / other_seconds
    print(
        f"| {work} | {seconds:.2f} s | {against} | {other_seconds:.2f} s | {ratio:.2f} |",
        flush=True,
    )
