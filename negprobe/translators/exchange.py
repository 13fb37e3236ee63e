"""The round trip through files, for a service that negprobe can't call."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from negprobe.errors import NegprobeError, warn
from negprobe.files import text_hash, user_path, write_text
from negprobe.languages import Pair, has_words
from negprobe.protocols import ModelInfo, Translation
from negprobe.reading.inputs import Corpus, Sentences, read_parallel, unequal_lengths
from negprobe.reading.text import normalise

# Names that promise something other than text or a table of text.
_OTHER_FORMAT = re.compile(
    r"(?i)^-$|\.(gz|gzip|xz|bz2|zst|zip|7z|tar|tgz|jsonl?|ndjson|parquet|xls[xmb]?|od[st]|docx?"
    r"|rtf|pdf|html?|xml|sgml?|tmx|xliff|xlf|pot?|srt|vtt)$"
)
# Where a spreadsheet would see a formula. In many locales it starts a new cell at a semicolon.
_BEFORE_FORMULA = r"""((?:^|;)[\s"]*)"""
_FORMULA_SIGN = "(?=[=+\\-@＝＋－＠])"
_STRAY_BLANK_LINES = 2


def export_sources(variants: pd.DataFrame, file: Path, overwrite: bool) -> int:
    """Write each sentence that a run would translate, and return how many there are."""
    path = user_path(file)
    if _OTHER_FORMAT.search(path.name):
        raise NegprobeError(
            f"--export can't write {path}; give a name that ends in .txt, .csv or .tsv"
        )
    if path.exists() and not overwrite:
        raise NegprobeError(f"{path} already exists; give another --export, or --overwrite")
    # A service that reads the file as a document would translate a variant in the light of its
    # neighbours, so those of one sentence are scattered.
    texts = sorted(filter(has_words, {*variants.original, *variants.source}), key=text_hash)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, _as_file(texts, path.suffix.lower()))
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
        sent, received = read_parallel(sources, [translations], pair, encoding, trim=True)
        _require_no_lost_line(sent, received)
        self._sent = sent
        lines = list(zip(map(normalise, sent.sentences), received.sentences, strict=True))
        self._table = dict(reversed(lines))
        if others := sum(self._table[source] != translation for source, translation in lines):
            warn(f"{others:,} lines translate a repeated source in another way; the first is used")
        digest = text_hash("\n".join(received.sentences))
        self.info = ModelInfo(name or Path(received.name).name, weights=digest, backend="files")

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return [Translation(self._look_up(sentence)) for sentence in sentences]

    def _look_up(self, sentence: str) -> str:
        if sentence in self._table:
            return self._table[sentence]
        if (cell := _as_text_cell(sentence)) in self._table:
            return re.sub(f"{_BEFORE_FORMULA}'{_FORMULA_SIGN}", r"\1", self._table[cell])
        raise NegprobeError(
            f"{self._sent.name} lacks {sentence[:60]!r}; "
            "give the input and flags that the sources were exported with"
        )


def _as_file(texts: Sequence[str], suffix: str) -> str:
    if suffix not in {".csv", ".tsv"}:
        return "".join(f"{text}\n" for text in texts)
    table = io.StringIO()
    if suffix == ".csv":
        # Quotes keep a sentence in one cell, whether the locale splits at commas or semicolons.
        writer = csv.writer(table, lineterminator="\n", quoting=csv.QUOTE_ALL)
    else:
        writer = csv.writer(table, lineterminator="\n", delimiter="\t")
    writer.writerows([_as_text_cell(text)] for text in texts)
    # Excel needs the mark to read UTF-8. The header stays one when a service translates it.
    return f"\ufefftext\n{table.getvalue()}"


def _as_text_cell(sentence: str) -> str:
    return re.sub(_BEFORE_FORMULA + _FORMULA_SIGN, r"\1'", sentence)


def _require_no_lost_line(sent: Corpus, received: Corpus) -> None:
    """A stray blank line at the end must not make up for a line that the service lost.

    More blank lines than that, or any others, are the service's own empty answers.
    """
    filled = sum(bool(line.strip()) for line in received.sentences)
    blank = len(received.sentences) - filled
    is_at_end = filled > 0 and all(map(str.strip, received.sentences[:filled]))
    if 0 < blank <= _STRAY_BLANK_LINES and is_at_end:
        raise unequal_lengths(received.name, filled, sent)
