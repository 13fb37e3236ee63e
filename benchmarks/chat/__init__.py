"""Measurements of chat models, endpoints and the cleaning of answers. See docs/chat.md."""
