"""python plain_ctranslate2.py CONVERTED SPM PREFIX BEAM DEVICE < SOURCES > TRANSLATIONS

What a user would write to translate and nothing else: float32, sorted batches of 32, all cores.
"""

import os
import sys

import ctranslate2
from sentencepiece import SentencePieceProcessor

folder, spm, prefix, beam, device = sys.argv[1:]
pieces = SentencePieceProcessor(model_file=spm)
model = ctranslate2.Translator(
    folder, device=device, compute_type="float32", intra_threads=len(os.sched_getaffinity(0))
)
lines = [prefix + line.rstrip("\n") for line in sys.stdin]
sources = [[*tokens, "</s>"] for tokens in pieces.encode(lines, out_type=str)]
limit = min(255, 2 * max(map(len, sources)) + 16)
for result in model.translate_batch(
    sources, max_batch_size=32, beam_size=int(beam), max_decoding_length=limit
):
    print(pieces.decode([token for token in result.hypotheses[0] if token != "<unk>"]))
