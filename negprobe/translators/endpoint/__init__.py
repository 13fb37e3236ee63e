"""OpenAI-compatible servers: the address and the key, one request, and many at once."""
