"""The round trip through files, for a service that negprobe can't call."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from negprobe.corpus import normalise
from negprobe.errors import NegprobeError, warn
from negprobe.files import text_hash, user_path, write_text
from negprobe.inputs import Sentences, read_aligned
from negprobe.languages import Pair, has_words
from negprobe.protocols import ModelInfo, Translation


def export_sources(variants: pd.DataFrame, file: Path, overwrite: bool) -> int:
    """Write each sentence that a run would translate, and return how many there are."""
    path = user_path(file)
    if path.exists() and not overwrite:
        raise NegprobeError(f"{path} already exists; give another --export, or --overwrite")
    # A service that reads the file as a document would translate a variant in the light of its
    # neighbours, so those of one sentence are scattered.
    texts = sorted(filter(has_words, {*variants.original, *variants.source}), key=text_hash)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, "".join(f"{text}\n" for text in texts))
    except OSError as error:
        raise NegprobeError(
            f"can't write {path}: {error.strerror}; give another --export"
        ) from error
    return len(texts)


class FileTranslator:
    """Looks sentences up, so that a run with other settings can't misread the translations."""

    def __init__(
        self,
        sources: Sentences,
        translations: Sentences,
        pair: Pair,
        name: str | None,
        encoding: str | None,
    ) -> None:
        # A blank line at the end must not make up for a line that the service lost.
        self._sent = sent = read_aligned(sources, pair.source, None, trim=True)
        received = read_aligned(translations, pair.target, encoding, like=sent, trim=True)
        lines = list(zip(map(normalise, sent.sentences), received.sentences, strict=True))
        self._table = dict(reversed(lines))
        if others := sum(self._table[source] != translation for source, translation in lines):
            warn(f"{others:,} lines translate a repeated source in another way; the first is used")
        digest = text_hash("\n".join(received.sentences))
        self.info = ModelInfo(name or Path(received.name).name, weights=digest, backend="files")

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        for sentence in sentences:
            if sentence not in self._table:
                raise NegprobeError(
                    f"{self._sent.name} lacks {sentence[:60]!r}; "
                    "give the input and flags that the sources were exported with"
                )
        return [Translation(self._table[sentence]) for sentence in sentences]
