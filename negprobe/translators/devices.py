"""Finding the GPU and the cores. torch is slow to import, so that is done only to ask it."""

import ctypes
import os
import sys
from typing import TYPE_CHECKING

from negprobe.errors import NegprobeError

if TYPE_CHECKING:
    import torch


def choose_device(name: str) -> "torch.device":
    import torch

    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise NegprobeError("--device cuda was asked for, but torch sees no GPU; use --device cpu")
    return torch.device(name)


def torch_has_gpu() -> bool:
    driver = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
    return is_loadable(driver) and choose_device("auto").type == "cuda"


def gpu_obstacle() -> str | None:
    """Say why CTranslate2 can't use a GPU here. It would itself fail only when it translates."""
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return "CTranslate2 sees no GPU"
    library = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
    return None if is_loadable(library) else f"CTranslate2 needs {library} to use the GPU"


def is_out_of_memory(error: BaseException) -> bool:
    """Whether torch or CTranslate2 raised `error` because the GPU is full."""
    return isinstance(error, RuntimeError) and "out of memory" in str(error)


def is_loadable(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def cores() -> int:
    """Count the cores that this process may use. Ray and schedulers say so in OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
