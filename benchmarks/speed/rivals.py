"""A whole run against scripts that only translate its distinct sentences."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import negprobe
from benchmarks.speed.timing import NEGPROBE, Timing, timed
from negprobe.languages import Pair
from negprobe.translators.backends import locate
from negprobe.translators.devices import gpu_obstacle

HEADER = (
    "| Model | Beam | Sentences | negprobe | Repeated | transformers | Identical "
    "| CTranslate2 | Identical |\n" + "|---" * 9 + "|"
)
_HERE = Path(__file__).parent
_CONVERT = """
import sys, ctranslate2.converters as converters
converters.TransformersConverter(sys.argv[1]).convert(sys.argv[2], quantization="float32")
"""


@dataclass(frozen=True)
class Job:
    model: str
    pair: str
    corpus: Path
    limits: dict[int, int]
    """For each beam, how many sentences are shuffled."""
    prefix: str = ""


def compare(job: Job, device: str) -> None:
    """Models are converted before the clock starts, and the cache of translations is empty."""
    _, folder = locate(Pair.parse(job.pair), job.model)
    spm = next(file for name in ["source.spm", "spiece.model"] for file in folder.glob(name))
    has_ctranslate2 = device == "cpu" or not gpu_obstacle()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        model = ["--model", job.model, "--pair", job.pair, "--device", device]
        (sources := scratch / "sources.txt").write_text("Hello.\n")
        timed([*NEGPROBE, "translate", *model, "--beam", 2, "--input", sources])
        if has_ctranslate2:
            timed(["-c", _CONVERT, folder, scratch / "converted"])
        for beam, limit in job.limits.items():
            run = [*NEGPROBE, "run", "--perturb", "shuffle", *model, "--input", job.corpus]
            run += ["--beam", beam, "--limit", limit, "--out", scratch / "run", "--overwrite"]
            first, second = timed(run), timed(run)
            made = _translations(scratch / "run")
            sources.write_text("".join(f"{text}\n" for text in made), encoding="utf-8")
            settings = [job.prefix, beam, device]
            scripts = [[_HERE / "plain_transformers.py", folder, *settings]]
            if has_ctranslate2:
                converted = scratch / "converted"
                scripts.append([_HERE / "plain_ctranslate2.py", converted, spm, *settings])
            cells = [Path(job.model).name, beam, f"{len(made):,}"]
            cells += [f"{first.seconds:.1f} s", f"{second.seconds:.1f} s"]
            for script in scripts:
                cells += _against(timed(script, sources), first, list(made.values()))
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def _translations(folder: Path) -> dict[str, str]:
    rows = negprobe.load(folder).rows
    sides = rows[["original", "original_translation", "source", "translation"]]
    return dict(sides.to_numpy().reshape(-1, 2).tolist())


def _against(rival: Timing, ours: Timing, translations: list[str]) -> list[str]:
    same = sum(line.strip() == text for line, text in zip(rival.lines, translations, strict=True))
    ratio = rival.seconds / ours.seconds
    return [f"{rival.seconds:.1f} s ({ratio:.2f}×)", f"{same / len(translations):.2%}"]
