"""Any translator behind the cache, and the advice to --resume a run that has stopped."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from copy import copy

from negprobe.errors import NegprobeError
from negprobe.files import cache_folder, text_hash
from negprobe.languages import Pair, has_words
from negprobe.protocols import ModelInfo, Progress, Translation, Translator, silent
from negprobe.signature import make_signature, model_settings
from negprobe.translators.batching import Metered, Miscount, checked, finished_batches
from negprobe.translators.cache.database import FILE, Store

ADVICE = "the answers so far are kept, so repeat the run with --resume to carry on"

CanResume = Callable[[], bool]

listener: ContextVar[Callable[["CachedTranslator"], None]] = ContextVar("listener")
"""The command line sets this, since it also advises after a signal or a later failure."""


class CachedTranslator:
    """Asks `backend` only for what the cache lacks. With no `key`, nothing outlasts `close`.

    `is_identified` says whether `info` changes whenever the model does. If it doesn't, each run
    writes a set of answers of its own, and reads an earlier run's only with `resume`.
    """

    def __init__(
        self,
        backend: Translator,
        info: ModelInfo,
        pair: Pair,
        key: str | None,
        is_identified: bool,
        resume: bool = False,
    ) -> None:
        self.backend, self.info, self.is_identified = backend, info, is_identified
        self._store = Store(cache_folder() / FILE if key else None)
        self._key, self._resume = key or "", resume
        description = make_signature(model_settings(pair, self.info))
        self._description = description.encode(errors="replace").decode()
        self._has_begun = is_identified or not key
        self._kept = 0

    @property
    def usage(self) -> dict[str, int] | None:
        """The requests and tokens so far, for a translator that counts them."""
        return dict(self.backend.usage) if isinstance(self.backend, Metered) else None

    def can_resume(self) -> bool:
        """Whether there are answers that a later run gets with --resume, and only with it."""
        return not self.is_identified and self._kept > 0 and self._store.is_lasting

    def translate_all(
        self, sentences: Iterable[str], progress: Progress = silent
    ) -> dict[str, Translation]:
        """Translate each distinct sentence, unless that was done before."""
        distinct = sorted(dict.fromkeys(sentences), key=len)
        # Marian answers blank or punctuation-only input with "I don't know.", a false negation.
        done = {text: Translation(text, "empty") for text in distinct if not has_words(text)}
        wanted = [text for text in distinct if text not in done]
        if not self._has_begun:
            self._begin(wanted)
        known = self._store.get(self._key, wanted)
        self._kept += len(known)
        done |= known
        pending = [text for text in wanted if text not in known]
        progress("Translating", len(known), len(wanted))
        try:
            with closing(finished_batches(pending, self.backend)) as batches:
                for batch in batches:
                    self._store.put(self._key, self._description, batch)
                    self._kept += len(batch)
                    done |= batch
                    progress("Translating", len(done) - len(distinct) + len(wanted), len(wanted))
        except Miscount:
            reply = {text: done[text] for text in pending if text in done}
            self._store.withdraw(self._key, reply)
            self._kept -= len(reply)
            raise
        except BaseException:
            if isinstance(self.backend, Metered) and self._store.is_lasting:
                for salvaged in self.backend.salvage():
                    self._store.put(self._key, self._description, checked(salvaged))
                    self._kept += len(salvaged)
            raise
        return done

    def asking_again(self) -> "CachedTranslator":
        """Give a translator that doesn't see this one's answers. --resume finds those of both."""
        again = copy(self)
        again._key = f"{self._key}/again"
        return again

    def close(self) -> None:
        self._store.close()

    def _begin(self, sentences: Sequence[str]) -> None:
        # A run that is repeated asks for the same sentences first, and an unrelated one doesn't.
        task = text_hash("\n".join(sorted(sentences)))
        self._key = self._store.begin(self._key, task, self._resume)
        self._has_begun = True
        if listen := listener.get(None):
            listen(self)


@contextmanager
def advising(can_resume: CanResume) -> Iterator[None]:
    """Add the advice to whatever ends the block early."""
    try:
        yield
    except BaseException as error:
        if can_resume() and isinstance(error, NegprobeError):
            error.args = (f"{error}; {ADVICE}",)
        elif can_resume():
            error.add_note(f"negprobe: {ADVICE} (in Python, resume=True)")
        raise
