"""These tests need only the translators' own libraries; docs/install.md lists them.

With NEGPROBE_TEST_DEVICE=cpu they run on the CPU, which checks the tests themselves.
"""

import os

import pytest

from negprobe.translators.devices import has_gpu


@pytest.fixture(scope="session")
def device(tmp_path_factory):
    name = os.environ.get("NEGPROBE_TEST_DEVICE", "cuda")
    if name == "cuda" and not has_gpu():
        pytest.skip("there is no GPU")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEGPROBE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield name


@pytest.fixture
def limit_memory(device):
    """A function that lets torch take only so many more bytes of the GPU."""
    import torch

    if device != "cuda":
        pytest.skip("only a GPU's memory can be limited")

    def limit(more):
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + more
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])

    yield limit
    torch.cuda.set_per_process_memory_fraction(1.0)
