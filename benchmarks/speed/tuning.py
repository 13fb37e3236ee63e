"""python -m benchmarks.speed.tuning --input FILE --pair PAIR [--model M] [--limit N] [--beam N]

Sentences a second through CTranslate2 on the CPU, by tokens in a batch and by thread layout.
"""

import argparse
import time
from pathlib import Path

import ctranslate2

import negprobe
from negprobe.languages import Pair
from negprobe.translators.backends import load_folder, locate
from negprobe.translators.devices import cores
from negprobe.translators.huggingface.engine import Engine
from negprobe.translators.options import ModelOptions


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--pair", type=Pair.parse, required=True)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--limit", type=int, default=500)
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--tokens", type=int, nargs="+", default=[500, 1000, 2000, 4000, 8000])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, cores()], help="to a batch")
    arguments = parser.parse_args()
    sentences = list(
        negprobe.perturb(arguments.input, perturb="shuffle", limit=arguments.limit).source
    )
    options = ModelOptions(backend="ctranslate2", device="cpu", beam=arguments.beam)
    engine = load_folder(*locate(arguments.pair, arguments.model), arguments.pair, options)
    assert isinstance(engine, Engine)
    print(f"{len(sentences):,} sentences; tokens in a batch: {arguments.tokens}")
    for threads in arguments.threads:
        engine._copies = cores() // threads
        engine._model = ctranslate2.Translator(
            str(engine._folder), inter_threads=engine._copies, intra_threads=threads
        )
        speeds = []
        for engine._tokens in arguments.tokens:
            start = time.perf_counter()
            engine.translate(sentences)
            speeds.append(f"{len(sentences) / (time.perf_counter() - start):.1f}")
        print(f"{engine._copies} batches at once, {threads} threads each:", *speeds, flush=True)


if __name__ == "__main__":
    main()
