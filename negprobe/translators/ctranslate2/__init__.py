"""Hugging Face models through CTranslate2, which needs neither torch nor transformers."""
