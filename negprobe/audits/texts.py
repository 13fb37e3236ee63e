"""The source, each system's translation and the reference are read here, a block at a time."""

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat
from pathlib import Path
from typing import NamedTuple

from negprobe.errors import NegprobeError
from negprobe.files import user_path
from negprobe.languages import Pair, are_swapped
from negprobe.reading.alignment import aligned_stream
from negprobe.reading.formats import warn_of_untranslated
from negprobe.reading.inputs import Corpus, Sentences, read_aligned, read_parallel
from negprobe.reading.limits import take_block
from negprobe.reading.parallel import parallel_text
from negprobe.reading.segments import Role
from negprobe.reading.text import cleaned, describe, empty
from negprobe.reading.tokenised import detokenised
from negprobe.runs.labels import clean_label
from negprobe.screening import is_source_in_another_language

Translations = Sentences | Mapping[str, Sentences]


class TextLine(NamedTuple):
    number: int
    source: str
    translations: Sequence[str]
    """There is one for each system."""
    reference: str | None


@dataclass(frozen=True)
class Texts:
    pair: Pair
    source: Corpus
    systems: dict[str, Corpus]
    reference: Corpus | None
    is_translated: bytes | None
    """For a bilingual file, this says which units have a translation. The rest are left out."""
    table: Path | None
    """This is the file that holds both sides, if one does."""

    def __len__(self) -> int:
        return sum(self.is_translated) if self.is_translated else len(self.source.sentences)

    def blocks(self) -> Iterator[list[TextLine]]:
        """Yield the lines, joined up and cleaned, a few thousand at a time."""
        sources = _cleaned(self.source, self.pair.source)
        outputs = [_cleaned(output, self.pair.target) for output in self.systems.values()]
        references = _cleaned(self.reference, self.pair.target) if self.reference else repeat(None)
        numbers = range(1, len(self.source.sentences) + 1)
        every = map(TextLine, numbers, sources, zip(*outputs, strict=True), references)
        lines = compress(every, self.is_translated or repeat(1))
        while block := take_block(lines, _characters):
            yield block


def read_texts(
    source: Sentences | None,
    translation: Translations | None,
    *,
    pair: Pair,
    table: str | os.PathLike[str] | None,
    columns: str | None,
    reference: Sentences | None,
    label: str | Iterable[str] | None,
    encoding: str | None,
    is_training: bool = False,
) -> Texts:
    """Read every text to its end, so that its faults show before any line is judged."""
    if sum(text is not None for text in [source, translation]) != (2 if table is None else 0):
        raise NegprobeError("give --source and --translation, or else --input with both in it")
    if columns and table is None:
        raise NegprobeError("--columns describes a table; give one with --input, or drop it")
    first: Sentences | Corpus
    outputs: Mapping[str, Sentences | Corpus]
    if table is not None:
        first, outputs, is_translated = _read_table(Path(table), pair, columns, encoding)
    else:
        assert source is not None and translation is not None
        first, outputs, is_translated = source, _named(translation), None
    names = _labels(list(outputs), label)
    others = [*outputs.values(), *([] if reference is None else [reference])]
    if is_training:
        sources, *sides = _read_training_corpus(first, others, pair, encoding)
    else:
        roles: list[Role] = ["translation" for _ in names]
        sources, *sides = read_parallel(
            first, others, pair, encoding, roles=[*roles, "reference"], names=names
        )
    references = None if reference is None else sides.pop()
    if references and not any(map(str.strip, references.sentences)):
        raise empty(references.name)
    sample = sources.sentences[:: len(sources.sentences) // 300 + 1]
    if is_source_in_another_language(list(_cleaned(Corpus("", sample), pair.source)), pair):
        raise NegprobeError(
            f"most of the source is not in {pair.source!r}; check the files and --pair"
        )
    systems = dict(zip(names, sides, strict=True))
    file = user_path(table) if table is not None and isinstance(first, Corpus) else None
    return Texts(pair, sources, systems, references, is_translated, file)


def input_files(
    pair: Pair, table: str | os.PathLike[str] | None, *texts: Translations | None
) -> list[Path]:
    """List the files that these arguments of an audit name."""
    named = [one for text in texts if text is not None for one in _named(text).values()]
    files = [user_path(text) for text in named if isinstance(text, os.PathLike)]
    return files if table is None else [*files, *parallel_text(Path(table), [], pair).files]


def named_files(files: Sequence[Path]) -> dict[str, Path]:
    """Call each file by its name, or by its whole path if another file has that name too."""
    uses = Counter(file.name for file in files)
    named: dict[str, Path] = {}
    for number, file in enumerate(files, 1):
        name = describe(Path(file.name) if uses[file.name] == 1 else file)
        named[f"{name} ({number})" if name in named else name] = file
    return named


def _named(translation: Translations) -> Mapping[str, Sentences]:
    if isinstance(translation, Mapping):
        if not translation:
            raise NegprobeError("there is no translation to audit; give at least one system")
        return translation
    if isinstance(translation, os.PathLike):
        return named_files([Path(translation)])
    return {"the translation": translation}


def _labels(defaults: Sequence[str], label: str | Iterable[str] | None) -> list[str]:
    given = [label] if isinstance(label, str) else list(label or defaults)
    if len(given) != len(defaults):
        raise NegprobeError(
            f"the number of labels is {len(given)} and must be {len(defaults)}; "
            "give one --label for each translation, in their order"
        )
    labels = [str(clean_label(name)) for name in given]
    [(commonest, uses)] = Counter(labels).most_common(1)
    if uses > 1:
        raise NegprobeError(f"{uses} systems are called {commonest!r}; give each its own --label")
    return labels


def _read_table(
    table: Path, pair: Pair, columns: str | None, encoding: str | None
) -> tuple[Path | Corpus, Mapping[str, Path | Corpus], bytes | None]:
    """Give the source, the translations and, for a bilingual file, which units are translated."""
    text = parallel_text(table, [], pair, columns, encoding)
    if len(text.files) == 2:
        return text.files[0], named_files(text.files[1:]), None
    (sources, *outputs), is_bitext = text.system_outputs()
    if not any(map(str.strip, sources)):
        raise empty(text.name)
    is_translated = None
    if is_bitext:
        units = zip(sources, *outputs, strict=True)
        is_translated = bytes(bool(unit[0]) and any(unit[1:]) for unit in units)
        warn_of_untranslated(text.name, sum(is_translated), len(sources))
    if len(outputs) == 1:
        [name] = named_files([table])
        systems = {name: Corpus(f"the translation in {text.name}", outputs[0])}
    else:
        names = [name.strip() for name in str(columns).split(",")[1:]]
        systems = {
            name: Corpus(f"column {name!r} of {text.name}", output)
            for name, output in zip(names, outputs, strict=True)
        }
    return Corpus(f"the source in {text.name}", sources), systems, is_translated


def _read_training_corpus(
    first: Sentences | Corpus,
    others: Sequence[Sentences | Corpus],
    pair: Pair,
    encoding: str | None,
) -> list[Corpus]:
    """Read both sides as `train` does, which lets a few stretches be out of step."""
    second, *more = others
    if more:
        raise NegprobeError(
            "--training and --filtered are for a corpus; give one translation, and no --reference"
        )
    if not isinstance(first, Corpus):
        first = read_aligned(first, pair.source, encoding, pair=pair)
    if not isinstance(second, Corpus):
        second = read_aligned(second, pair.target, encoding, first, pair=pair)
    name = f"{first.name} and {second.name}"
    if are_swapped(first.sentences, second.sentences, pair):
        raise NegprobeError(f"{name} seem to be swapped; exchange them, or check --pair")
    lines = zip(count(1), first.sentences, second.sentences)
    deque(aligned_stream(lines, name, noisy=True), maxlen=0)
    return [first, second]


def _cleaned(text: Corpus, language: str) -> Iterator[str]:
    return map(cleaned, detokenised(text.sentences, language))


def _characters(line: TextLine) -> int:
    return len(line.source) + sum(map(len, line.translations))
