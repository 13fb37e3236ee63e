"""The items of `check --input`: made from a user's sentences, or read from a table of items."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from negprobe.checks.collecting import (
    Collection,
    firm_negations,
    is_too_long,
    optional_negations,
    source_detector,
)
from negprobe.checks.items import CheckItem, ItemSet
from negprobe.checks.own_table import table_items
from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair, written_in
from negprobe.plugins import load_item_maker, registered
from negprobe.protocols import Detection, Item, Skip
from negprobe.reading.inputs import (
    Corpus,
    Sentences,
    is_users_file,
    read_corpus,
    warn_if_other_script,
    warn_if_paragraphs,
)
from negprobe.reading.item_tables import read_item_table
from negprobe.reading.streams import describe, open_stream
from negprobe.reading.text import normalise
from negprobe.reading.tokenised import JOINED

_TABLE = "a table with the columns negative and affirmative"
_LIST_MARK = re.compile(r"^(?:[-*–] |[•・●■▪] ?|\(?\d{1,2}(?:\.\d{1,2})*[.)] )(?=\w)")


def own_items(
    source: Sentences,
    pair: Pair,
    *,
    column: str | None,
    encoding: str | None,
    split_sentences: bool,
    keep_tokens: bool,
) -> ItemSet:
    """Read `source` as a table of items if its header says so, and otherwise as sentences."""
    language = pair.source
    first = source[0] if isinstance(source, list) and source else ""
    if isinstance(source, Mapping) or isinstance(first, tuple | list | Mapping):
        raise NegprobeError(
            "the input is no list of sentences; to give items, pass "
            'pandas.DataFrame(rows, columns=["negative", "affirmative"])'
        )
    with _rereadable(source) as (text, name):
        table = None if column else read_item_table(text, language, encoding)
        if table is None:
            with _naming_the_header():
                corpus = read_corpus(
                    text,
                    language,
                    column,
                    encoding,
                    pair=pair,
                    split=split_sentences,
                    detokenise=not keep_tokens,
                    notice=JOINED,
                )
            corpus = replace(corpus, name=name or corpus.name)
            if not split_sentences:
                warn_if_paragraphs(corpus, language)
            return _made_items(corpus, language)
        if split_sentences:
            raise NegprobeError(f"{table.name} is a table of items; drop --split-sentences")
        return table_items(replace(table, name=name or table.name), language, keep_tokens)


@contextmanager
def _naming_the_header() -> Iterator[None]:
    """A table with no plain column of sentences may be one of items under other names."""
    try:
        yield
    except NegprobeError as error:
        if " has several columns; " not in str(error):
            raise
        raise NegprobeError(
            f"{error}; or, if its rows are items, head two columns negative and affirmative"
        ) from error


@contextmanager
def _rereadable(source: Sentences) -> Iterator[tuple[Sentences, str | None]]:
    """Yield the source, or a pipe's copy and its name, since the header is read on its own."""
    path = user_path(source) if isinstance(source, os.PathLike) and is_users_file(source) else None
    if path is None or (str(path) != "-" and os.path.isfile(path)):  # noqa: PTH113 (pathlib's can raise)
        yield source, None
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, Path(describe(path)).name)
        with open_stream(path) as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        try:
            yield copy, describe(path)
        except NegprobeError as error:
            raise NegprobeError(str(error).replace(str(copy), describe(path))) from error


def _made_items(corpus: Corpus, language: str) -> ItemSet:
    maker, detector = load_item_maker(language), source_detector(language)
    if maker is None:
        raise NegprobeError(
            f"items are made from sentences in {', '.join(registered('items'))} only; "
            f"for {language!r}, give {_TABLE}"
        )
    collection = Collection("the list" if corpus.name == "list" else corpus.name)
    seen: set[str] = set()

    def outcomes_of(sentence: str) -> list[Item | Skip]:
        if not sentence:
            return [Skip("blank")]
        if is_too_long(sentence):
            return [Skip("too_long")]
        if sentence in seen:
            return [Skip("duplicate")]
        seen.add(sentence)
        return list(maker.items(sentence)) or [Skip("no_variant")]

    def add(number: int, item: Item) -> bool:
        kept = detector.detect(item.affirmative) if detector else Detection((), 0)
        return collection.add(
            CheckItem(
                number,
                item.negative,
                item.affirmative,
                item.phenomena,
                other_negations=firm_negations(kept),
                optional_negations=optional_negations(kept),
            )
        )

    for number, sentence in enumerate(map(normalise, corpus.sentences), 1):
        outcomes = outcomes_of(_LIST_MARK.sub("", sentence))
        are_new = [add(number, outcome) for outcome in outcomes if isinstance(outcome, Item)]
        if not any(are_new):
            reasons = [outcome.reason for outcome in outcomes if isinstance(outcome, Skip)]
            collection.skip("duplicate" if are_new else reasons[0], number, sentence)

    remedy = f"give more sentences, best plain statements and orders, or {_TABLE}"
    if not written_in(corpus.sentences[:100], language):
        remedy = f"the input should be in {language!r}"
    items = collection.item_set(len(corpus.sentences), remedy)
    warn_if_other_script(corpus, language)
    return items
