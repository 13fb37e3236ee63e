"""The public functions, one module a question. `negprobe` exports them."""
