PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# yes or no. `make run GPU=yes` sets up for a GPU that this machine lacks, as on a login node.
GPU := $(if $(shell nvidia-smi --list-gpus 2>/dev/null | grep '^GPU'),yes,no)
CPU_INDEX := https://download.pytorch.org/whl/cpu

SYSTEM := $(shell uname -s)
EXTRAS := dev
ifeq ($(GPU),yes)
EXTRAS := dev,gpu
endif
CPU_TORCH = $(BIN)/pip install --no-compile --no-deps --retries 1 --timeout 15 \
	$(shell grep '^torch==' constraints.txt)+cpu

# The packages are installed uncompiled. Where Python is told to keep no bytecode, as in many
# containers, every process of the tests would compile torch and transformers again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick

run: $(INSTALLED)
	$(BIN)/negprobe run --perturb shuffle --pair en-ja

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

quick: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 -m quick

# On Linux, PyPI's torch brings gigabytes of CUDA. Without a GPU the CPU build is tried first: from
# where pip's own settings point, and then from PyTorch's index.
# uv is several times as fast, but only pip takes a torch build that its own settings point to.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
ifeq ($(SYSTEM) $(GPU),Linux no)
	$(CPU_TORCH) 2>/dev/null || $(CPU_TORCH) --index-url $(CPU_INDEX) \
		|| echo "torch's CPU build can't be had, so the larger CUDA build is installed instead"
endif
	$(BIN)/pip install --constraint constraints.txt --no-compile uv torch
	$(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@
