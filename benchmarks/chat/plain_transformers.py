"""python plain_transformers.py FOLDER PROMPT DEVICE < SOURCES > ANSWERS

What a user would write: float32, greedy, batches of 32, and negprobe's length limit. Each answer
is printed as a JSON string.
"""

import json
import math
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

folder, prompt, device = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).to(device)
lines = [line.rstrip("\n") for line in sys.stdin]
for start in range(0, len(lines), 32):
    part = lines[start : start + 32]
    chats = [[{"role": "user", "content": prompt.replace("{source}", line)}] for line in part]
    batch = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, enable_thinking=False, padding=True, return_tensors="pt"
    ).to(device)
    limits = [32 * math.ceil(len(tokenizer.tokenize(line)) / 8) + 32 for line in part]
    outputs = model.generate(
        **batch, do_sample=False, repetition_penalty=1.0, max_new_tokens=max(limits)
    )
    for output, limit in zip(outputs[:, batch.input_ids.shape[1] :], limits, strict=True):
        print(json.dumps(tokenizer.decode(output[:limit], skip_special_tokens=True)))
