"""Training a Hugging Face Marian model."""
