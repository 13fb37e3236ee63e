"""Hugging Face models, which run on CTranslate2 or on transformers."""
