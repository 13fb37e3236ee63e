"""python -m benchmarks.gpu [--device cpu] [--sentences N] [--beam N] [--model builtin|full-size]

Times negprobe's two back ends against a plain transformers loop, with only the translators' own
libraries and no corpus. Loading is not timed. Leave the machine idle meanwhile.
"""

import argparse
import csv
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.speed.full_size import write_model
from negprobe.errors import NegprobeError
from negprobe.files import ASSETS
from negprobe.protocols import ModelSpec, Translator
from negprobe.translators.catalogue import builtin_models
from negprobe.translators.devices import choose_device
from negprobe.translators.huggingface.ctranslate2 import CTranslate2Translator
from negprobe.translators.huggingface.transformers import TransformersTranslator

PAIR = "en-ja"
_PLAIN_BATCH = 32
_WARM_UP = 8

Translate = Callable[[Sequence[str]], list[str]]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--sentences", type=int, default=3000)
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--model", choices=["builtin", "full-size"], default="builtin")
    arguments = parser.parse_args()
    try:
        device = choose_device(arguments.device)
    except NegprobeError as error:
        parser.error(str(error))
    sentences = _suite()[: arguments.sentences]
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    print(f"{len(sentences):,} sentences, beam {arguments.beam}, {arguments.model}, on {name}\n")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NEGPROBE_CACHE"] = str(Path(scratch, "cache"))
        folder = builtin_models()[PAIR]
        if arguments.model == "full-size":
            folder = write_model(PAIR, Path(scratch, "model"))
        _compare(folder, sentences, arguments.beam, device.type)


def _compare(folder: Path, sentences: Sequence[str], beam: int, device: str) -> None:
    print("| Translator | Sentences a second | Times as fast | Identical |\n|---|--:|--:|--:|")
    plain_seconds, expected = _timed(_plain(folder, beam, device), sentences)
    print(f"| Plain transformers, float32 | {len(sentences) / plain_seconds:,.0f} | 1.0 | |")
    backends: dict[str, Callable[[ModelSpec], Translator]] = {
        "transformers": TransformersTranslator,
        "CTranslate2": CTranslate2Translator,
    }
    for name, backend in backends.items():
        for dtype in ["float32", "float16"] if device == "cuda" else ["float32"]:
            torch.cuda.empty_cache()
            spec = ModelSpec(folder.name, folder, PAIR, beam, device, None, dtype=dtype)
            try:
                seconds, found = _timed(_texts_of(backend(spec)), sentences)
            except NegprobeError as error:
                print(f"| {name}, {dtype}: {error} | | | |")
                continue
            same = sum(map(str.__eq__, found, expected)) / len(sentences)
            speed = f"{len(sentences) / seconds:,.0f} | {plain_seconds / seconds:.1f}"
            print(f"| {name}, {dtype} | {speed} | {same:.2%} |")


def _suite() -> list[str]:
    with (ASSETS / "suite" / "en.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return list(dict.fromkeys(row[side] for row in rows for side in ["negative", "affirmative"]))


def _timed(translate: Translate, sentences: Sequence[str]) -> tuple[float, list[str]]:
    translate(sentences[:_WARM_UP])
    start = time.perf_counter()
    texts = translate(sentences)
    return time.perf_counter() - start, texts


def _texts_of(translator: Translator) -> Translate:
    return lambda sentences: [result.text for result in translator.translate(sentences)]


def _plain(folder: Path, beam: int, device: str) -> Translate:
    """What a user would write: float32, batches of 32, and negprobe's decoding settings."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).to(device)

    def translate(sentences: Sequence[str]) -> list[str]:
        texts = []
        for start in range(0, len(sentences), _PLAIN_BATCH):
            lines = list(sentences[start : start + _PLAIN_BATCH])
            batch = tokenizer(lines, padding=True, return_tensors="pt").to(device)
            outputs = model.generate(
                **batch,
                num_beams=beam,
                early_stopping=beam > 1,
                renormalize_logits=True,
                suppress_tokens=[tokenizer.pad_token_id],
                bad_words_ids=None,
                max_length=None,
                max_new_tokens=2 * batch.input_ids.shape[1] + 16,
            )
            texts += tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return texts

    return translate


if __name__ == "__main__":
    main()
