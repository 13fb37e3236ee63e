"""python plain_transformers.py FOLDER PREFIX BEAM DEVICE < SOURCES > TRANSLATIONS

What a user would write: float32, batches of 32, and negprobe's decoding settings.
"""

import sys

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder, prefix, beam, device = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).to(device)
lines = [prefix + line.rstrip("\n") for line in sys.stdin]
for start in range(0, len(lines), 32):
    batch = tokenizer(lines[start : start + 32], padding=True, return_tensors="pt").to(device)
    outputs = model.generate(
        **batch,
        num_beams=int(beam),
        early_stopping=True,
        renormalize_logits=True,
        suppress_tokens=[tokenizer.pad_token_id],
        bad_words_ids=None,
        max_new_tokens=2 * batch.input_ids.shape[1] + 16,
    )
    print(*tokenizer.batch_decode(outputs, skip_special_tokens=True), sep="\n")
