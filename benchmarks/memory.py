"""python -m benchmarks.memory [--vocabulary N] [--width N] [--layers N] [--cores N ...]

How far the memory rises above the loaded model while it translates and scores, on Linux.
The model has random weights and never ends a sentence, so every output runs to the length limit.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from negprobe.languages import Pair
from negprobe.protocols import Scoring
from negprobe.translators.backends import load_folder
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.devices import cores
from negprobe.translators.options import ModelOptions


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--vocabulary", type=int, default=250_000)
    parser.add_argument("--width", type=int, default=16)
    parser.add_argument("--layers", type=int, default=1)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--cores", type=int, nargs="+", default=[2, 8, 64], help="as threads")
    parser.add_argument("--backends", nargs="+", default=["ctranslate2", "transformers"])
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        _measure(arguments.measure, arguments.backends[0], arguments.sentences)
        return
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        _write_model(model, arguments.vocabulary, arguments.width, arguments.layers)
        os.environ["NEGPROBE_CACHE"] = scratch
        load_folder("model", model, Pair("en", "ja"), ModelOptions(device="cpu"))
        for backend in arguments.backends:
            for count in arguments.cores:
                print(f"{backend}, {count} cores: ", end="", flush=True)
                flags = ["--backends", backend, "--sentences", str(arguments.sentences)]
                subprocess.run(
                    [sys.executable, "-m", "benchmarks.memory", "--measure", str(model), *flags],
                    env=os.environ | {"OMP_NUM_THREADS": str(count), "OMP_WAIT_POLICY": "passive"},
                    check=True,
                )


def _measure(model: Path, backend: str, count: int) -> None:
    if backend == "transformers":
        import torch

        torch.set_num_threads(cores())  # which may be more than the machine has
    options = ModelOptions(backend=backend, device="cpu")
    translator = load_folder("model", model, Pair("en", "ja"), options)
    assert isinstance(translator, Scoring)
    sentences = ["I do not know."] * count
    translator.translate(sentences[:1])
    loaded = _megabytes("VmRSS")
    rises = []
    tasks: list[Callable[[], object]] = [
        lambda: translator.translate(sentences),
        lambda: translator.score(sentences, sentences),
    ]
    for task in tasks:
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        task()
        rises.append(_megabytes("VmHWM") - loaded)
    print(f"translating {rises[0]:,} MB, scoring {rises[1]:,} MB")


def _megabytes(field: str) -> int:
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 // 10**6


def _write_model(out: Path, vocabulary: int, width: int, layers: int) -> None:
    import torch
    from transformers import MarianConfig, MarianMTModel

    small = builtin_models()["en-ja"]
    out.mkdir()
    for name in ["source.spm", "target.spm"]:
        shutil.copy(small / name, out)
    *pieces, pad = json.loads((small / "vocab.json").read_bytes())
    pieces += [f"▁{number}号" for number in range(vocabulary - 1 - len(pieces))]
    (out / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate([*pieces, pad])}))
    sizes = {"layers": layers, "attention_heads": 2, "ffn_dim": 4 * width}
    config = MarianConfig(
        vocab_size=vocabulary,
        d_model=width,
        pad_token_id=vocabulary - 1,
        decoder_start_token_id=vocabulary - 1,
        **{f"{side}_{name}": sizes[name] for side in ["encoder", "decoder"] for name in sizes},
    )
    torch.manual_seed(0)
    MarianMTModel(config).save_pretrained(out)


if __name__ == "__main__":
    main()
