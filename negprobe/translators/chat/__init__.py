"""Decoder-only models: their prompt, the cleaning of their answers, and the engines here."""
