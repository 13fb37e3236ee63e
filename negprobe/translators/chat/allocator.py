"""Keeps glibc from handing large blocks back to the system while a chat model runs.

CTranslate2 allocates the attention states afresh for each token, and would spend a quarter of its
time on page faults. The settings hold for the whole process. Other C libraries are left alone.
"""

import ctypes
import platform

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_KEEPING = {_TRIM_THRESHOLD: 256 << 20, _TOP_PAD: 64 << 20, _MMAP_THRESHOLD: 32 << 20}
# glibc can't be made to adapt its thresholds again, so these are the highest that it would choose.
_USUAL = {_TRIM_THRESHOLD: 64 << 20, _TOP_PAD: 128 << 10}


def keep_freed_memory() -> None:
    if glibc := _glibc():
        for setting, size in _KEEPING.items():
            glibc.mallopt(setting, size)


def return_freed_memory() -> None:
    if glibc := _glibc():
        for setting, size in _USUAL.items():
            glibc.mallopt(setting, size)
        glibc.malloc_trim(ctypes.c_size_t(0))


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
