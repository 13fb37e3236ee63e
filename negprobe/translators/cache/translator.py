"""Any translator behind the cache."""

from collections.abc import Iterable, Mapping
from contextlib import closing

from negprobe.errors import warn
from negprobe.files import cache_folder
from negprobe.languages import Pair, has_words
from negprobe.progress import Progress, silent
from negprobe.protocols import Translation, Translator
from negprobe.signature import make_signature, model_settings
from negprobe.translators.batching import Miscount, finished_batches, in_order
from negprobe.translators.cache.keys import Key
from negprobe.translators.cache.store import FILE, Store

_LEAST_CHECKED, _MOST_CHECKED = 8, 32


class CachedTranslator:
    """With no `key`, translations are kept only until `close`."""

    def __init__(self, backend: Translator, pair: Pair, key: Key | None) -> None:
        self.backend, self.info = backend, backend.info
        self._store = Store(cache_folder() / FILE if key else None)
        self._key = key.digest if key else ""
        description = make_signature(model_settings(pair, self.info))
        self._description = description.encode(errors="replace").decode()
        is_doubtful = key and not key.is_complete and self._store.has(self._key)
        self._checks_due = _LEAST_CHECKED if is_doubtful else 0
        self._fresh: set[int] = set()
        """While checks are due, the hashes of the sentences that this run has translated."""

    def translate_all(
        self, sentences: Iterable[str], progress: Progress = silent
    ) -> dict[str, Translation]:
        """Translate each distinct sentence, unless that was done before."""
        distinct = sorted(dict.fromkeys(sentences), key=len)
        # Marian answers blank or punctuation-only input with "I don't know.", a false negation.
        done = {text: Translation(text, "empty") for text in distinct if not has_words(text)}
        wanted = [text for text in distinct if text not in done]
        known = self._store.get(self._key, wanted)
        if self._checks_due and not self._still_holds(known):
            known = {}
        done |= known
        pending = [text for text in wanted if text not in known]
        progress("Translating", len(known), len(wanted))
        try:
            with closing(finished_batches(pending, self.backend)) as batches:
                for batch in batches:
                    self._store.put(self._key, self._description, batch)
                    self._fresh.update(map(hash, batch) if self._checks_due else ())
                    done |= batch
                    progress("Translating", len(done) - len(distinct) + len(wanted), len(wanted))
        except Miscount:
            self._store.forget(self._key)
            raise
        return done

    def close(self) -> None:
        self._store.close()

    def _still_holds(self, known: Mapping[str, Translation]) -> bool:
        """Whether a translator whose model negprobe can't see still agrees with a sample."""
        older = [text for text in known if hash(text) not in self._fresh]
        # Another model is least likely to agree on the longest.
        older.sort(key=lambda text: (-len(text), text))
        size = min(max(self._checks_due, len(older) // 20), _MOST_CHECKED)
        sample = older[:: max(1, len(older) // (2 * size))][:size]
        if not sample:
            return True
        self._checks_due = max(0, self._checks_due - len(sample))
        self._fresh.update(map(hash, sample))
        fresh = in_order(sample, finished_batches(sample, self.backend))
        if fresh == [known[text] for text in sample]:
            warn(
                f"translations of {self.info.name} come from the cache, and a sample of them still "
                "holds; if you have changed the translator, give --no-cache"
            )
            return True
        warn(f"{self.info.name} no longer translates as the cache has it, so all is done afresh")
        self._store.forget(self._key)
        self._checks_due = 0
        return False
