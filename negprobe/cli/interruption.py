"""What the command line says when a run that could be resumed is stopped."""

import os
import signal
import threading
from contextlib import suppress
from typing import Self

from negprobe.translators.batching import Metered
from negprobe.translators.cache.translator import ADVICE, CachedTranslator, CanResume, listener


class Interruption:
    """Within the block, keeps track of whether --resume would carry on, and says so at SIGTERM."""

    def __enter__(self) -> Self:
        self._can_resume: CanResume = lambda: False
        self._is_metered = self._is_terminated = False
        self._token = listener.set(self._listen)
        return self

    def __exit__(self, *_: object) -> None:
        listener.reset(self._token)
        if self._is_terminated:
            signal.raise_signal(signal.SIGTERM)
        if signal.getsignal(signal.SIGTERM) == self._terminate:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def with_advice(self, message: str) -> str:
        return f"{message}; {ADVICE}" if self._can_resume() else message

    def advise(self) -> None:
        if self._can_resume():
            # Unbuffered, since a signal may arrive in the middle of another write.
            with suppress(OSError):
                os.write(2, f"negprobe: {self.with_advice('stopped')}\n".encode())

    def _listen(self, translator: CachedTranslator) -> None:
        self._can_resume = translator.can_resume
        self._is_metered = isinstance(translator.backend, Metered)
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, self._terminate)

    def _terminate(self, *_: object) -> None:
        """End by the signal after all, which is what a scheduler expects to see."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if self._is_metered:
            # As at Ctrl-C, the answers that are on their way are stored first.
            self._is_terminated = True
            raise KeyboardInterrupt
        self.advise()
        signal.raise_signal(signal.SIGTERM)
