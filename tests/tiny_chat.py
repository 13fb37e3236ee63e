"""A tiny decoder-only model. This file needs only the libraries that the GPU tests have."""

CHAT_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)


def save_chat_model(folder, kind="llama", template=CHAT_TEMPLATE, **settings):
    """Its weights are random, and its own settings ask for sampling."""
    import torch
    import transformers as hf
    from tokenizers import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    text = "Translate this text from English into German. He is not answering the phone."
    pieces.train_from_iterator([text] * 2, 330, special_tokens=["<|eos|>", "<|start|>", "<|end|>"])
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"),
        eos_token="<|eos|>",
        bos_token="<|start|>",
    )
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
    sizes |= {"bos_token_id": 1, "eos_token_id": 0, "pad_token_id": 0}
    sizes |= {"max_position_embeddings": 1024, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    model = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(kind, **sizes | settings))
    model.generation_config.update(do_sample=True, temperature=2.0, repetition_penalty=3.0)
    model.save_pretrained(folder)
    return folder
