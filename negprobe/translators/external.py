"""Translators that negprobe can't see into: a function, a program, or files made elsewhere."""

import csv
import io
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from negprobe import defaults
from negprobe.errors import NegprobeError, warn
from negprobe.files import text_hash, user_path, write_text
from negprobe.languages import Pair, has_words
from negprobe.protocols import ModelInfo, Translation
from negprobe.reading.inputs import Corpus, Sentences, read_parallel, unequal_lengths
from negprobe.reading.text import normalise
from negprobe.translators.batching import Miscount
from negprobe.translators.options import Function
from negprobe.translators.processes import Child, Program

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "2>/dev/null"}
# A quoted part of a word on Windows. The apostrophe in C:\Users\O'Brien starts none.
_WINDOWS_QUOTED = r""""[^"]*"|(?<![^\s=])'[^']*'(?!\S)"""
_WINDOWS_WORD = re.compile(rf"""(?:{_WINDOWS_QUOTED}|[^\s"])+""")
# Names that promise something other than text or a table of text.
_OTHER_FORMAT = re.compile(
    r"(?i)^-$|\.(gz|gzip|xz|bz2|zst|zip|7z|tar|tgz|jsonl?|ndjson|parquet|xls[xmb]?|od[st]|docx?"
    r"|md|markdown|tex|ass|ssa|rtf|pdf|x?html?|xml|sgml?|tmx|xliff|xlf|pot?|srt|vtt)$"
)
# Where a spreadsheet would see a formula. In many locales it starts a new cell at a semicolon.
_BEFORE_FORMULA = r"""((?:^|;)[\s"]*)"""
_FORMULA_SIGN = "(?=[=+\\-@＝＋－＠])"
_STRAY_BLANK_LINES = 2
# On Windows, a Python script would otherwise read and write its pipes in the legacy code page.
_UTF8 = {"PYTHONIOENCODING": "utf-8"}


class FunctionTranslator:
    """Calls a Python function from a list of sentences to their translations."""

    def __init__(self, function: Function, name: str | None = None) -> None:
        self._function = function
        name = name or getattr(function, "__name__", type(function).__name__)
        self.info = ModelInfo(str(name), backend="python", deterministic=False)

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        output: object = self._function(list(sentences))
        if isinstance(output, Iterable) and not isinstance(output, str | Mapping):
            results = [Translation(text) if isinstance(text, str) else text for text in output]
            if all(isinstance(result, Translation) for result in results):
                return results
        raise NegprobeError(
            f"{self.info.name} must take a list of sentences and return a list of strings"
        )


class CommandTranslator:
    """Runs a program that maps lines to lines.

    One process is sent every sentence, since many programs answer only at the input's end.
    """

    def __init__(self, command: str, name: str | None, timeout: float | None) -> None:
        self.words = words = _words(command)
        # Arguments may hold a key, so a run records no more of them than the name of a script.
        script = [word for word in words[1:2] if os.path.isfile(word)]  # noqa: PTH113 (can't raise)
        name = name or " ".join(Path(word).name for word in [words[0], *script])
        self._program = Program(f"the command {name!r}", words, _UTF8)
        self._timeout = timeout
        self._child: Child | None = None
        self.info = ModelInfo(
            name, weights=text_hash(command), backend="command", deterministic=False
        )

    def translate(self, sentences: Sequence[str]) -> list[Translation]:
        return [Translation(line) for lines in self._answers(sentences) for line in lines]

    def stream(self, sentences: Sequence[str]) -> Iterator[dict[str, Translation]]:
        waiting = iter(sentences)
        for lines in self._answers(sentences):
            yield {next(waiting): Translation(line) for line in lines}

    def _answers(self, sentences: Sequence[str]) -> Iterator[list[str]]:
        self._child = child = Child(
            self._program, self._timeout or defaults.TIMEOUT + len(sentences)
        )
        child.send(sentences)
        lines: list[str] = []
        count = 0
        try:
            for count, line in enumerate(child.rest(), 1):
                if count > len(sentences):
                    raise self._miscount(f"more than {len(sentences):,}", len(sentences))
                lines.append(line)
                # The newest line is held back, since a crash may have cut it short.
                if not child.has_line():
                    yield lines[:-1]
                    del lines[:-1]
        except NegprobeError as error:
            if not isinstance(error, Miscount):
                yield lines[:-1]
            raise
        self.close()
        if count < len(sentences):
            raise self._miscount(f"{count:,}", len(sentences))
        yield lines

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _miscount(self, given: str, sent: int) -> Miscount:
        return Miscount(
            f"{self._program.name} gave {given} lines for {sent:,}; "
            "it must print one line for each, and its log on standard error"
        )


def _words(command: str) -> list[str]:
    try:
        words = _windows_words(command) if sys.platform == "win32" else shlex.split(command)
    except ValueError as error:
        raise NegprobeError(f"--command can't be read ({error}); check its quotes") from error
    if not words:
        raise NegprobeError("--command is empty; give a program and its arguments")
    # An operator that the user quoted is an argument, and doesn't stand alone in the text.
    if operators := _SHELL_OPERATORS.intersection(words).intersection(command.split()):
        raise NegprobeError(
            f"--command has {min(operators)!r}, but is run without a shell; "
            "put it in a script, or in sh -c '...'"
        )
    return words


def _windows_words(command: str) -> list[str]:
    """Split at the spaces outside quotes. A backslash is part of a path, and escapes nothing."""
    if _WINDOWS_WORD.sub("", command).strip():
        raise ValueError("No closing quotation")
    words = _WINDOWS_WORD.findall(command)
    return [re.sub(_WINDOWS_QUOTED, lambda quoted: quoted[0][1:-1], word) for word in words]


def export_sources(sentences: Iterable[str], file: Path, overwrite: bool) -> str:
    """Write the sentences that are to be translated elsewhere, and say what to do next."""
    path = user_path(file)
    if _OTHER_FORMAT.search(path.name):
        raise NegprobeError(
            f"--export can't write {path}; give a name that ends in .txt, .csv or .tsv"
        )
    if path.exists() and not overwrite:
        raise NegprobeError(f"{path} already exists; give another --export, or --overwrite")
    # A service that reads the file as a document would translate a variant in the light of its
    # neighbours, so those of one sentence are scattered.
    texts = sorted(filter(has_words, set(sentences)), key=text_hash)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, _as_file(texts, path.suffix.lower()))
    except OSError as error:
        raise NegprobeError(
            f"can't write {path}: {error.strerror}; give another --export"
        ) from error
    return (
        f"{len(texts):,} sentences are in {file}. Translate them line for line, then repeat\n"
        f"the command with, in place of --export: --sources {file} --translations FILE"
    )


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
        # A table of both sides can't have lost a line of one.
        if not (isinstance(sources, Path) and sources == translations):
            _require_no_lost_line(sent, received)
        self._sent = sent
        lines = list(zip(map(normalise, sent.sentences), received.sentences, strict=True))
        self._table = dict(reversed(lines))
        if conflicts := sum(self._table[source] != translation for source, translation in lines):
            warn(
                f"{conflicts:,} lines translate a repeated source in another way; the first is used"
            )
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
