"""A translation is compared with the source lines around it here, with no model or dictionary."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from negprobe.languages import HAN_AND_KANA

Floats = NDArray[np.float64]
Lines = NDArray[np.intp]

REACH = 30
"""A translation is compared with this many source lines on each side of its own."""
OFFSETS = np.arange(-REACH, REACH + 1)
MARKS = '?!"(:'
"""Translations tend to keep this punctuation."""

# The weights decide only how few lines show a fault. The test holds with any, because each score
# is measured against those of the other sources within reach.
_LENGTH_SPREAD = 0.35
_LENGTH_WEIGHT = 3
_SHARED_WEIGHT = 1.0
_MISSING_WEIGHT = 0.3
_TWIN_WEIGHT = 8
_TWINS = 2
_CLOSE_COSINE = 0.55
# The share of translations that are expected to show nothing of their source.
_ODD_SHARE = 0.15

_READ_CHARACTERS = 400
_CHUNK_LINES = 250
_WORD = re.compile(rf"[{HAN_AND_KANA}]|[^\W{HAN_AND_KANA}]+")
_PAIR = re.compile(rf"(?=([{HAN_AND_KANA}]{{2}}))")
# Five letters are enough for a name, and let "Australia" meet "Australien".
_ANCHOR = re.compile(rf"([0-9]+|[a-z]{{3,5}}|[{MARKS}])(?:(?<=[a-z])[a-z]+)?")
_QUOTES = re.compile("[“”„«»「」『』]")


@dataclass(frozen=True)
class Resemblance:
    """This holds the evidence in some thousand lines of two texts."""

    usable: NDArray[np.bool_]
    """False of a translation that is blank, a copy of its source, a loop or a stock answer, and
    of a pair that was seen before, which is no new evidence."""
    distinct: Lines
    """One line for each usable translation, however often it is repeated."""
    repeats: Floats
    """How many usable lines have this line's source, as a contrastive set does."""
    source_lengths: Floats
    translation_lengths: Floats
    """Both are logarithms, less the median of their side."""
    source_anchors: sparse.csr_array
    translation_anchors: sparse.csr_array
    """Which lines have each number, name and mark that occurs on both sides."""
    anchors: list[str]
    source_words: sparse.csr_array
    translation_words: sparse.csr_array

    @classmethod
    def of(cls, sources: Sequence[str], translations: Sequence[str]) -> "Resemblance":
        left, right = ([_plain(line) for line in side] for side in [sources, translations])
        usable = _usable(left, right)
        right = [line if keep else "" for line, keep in zip(right, usable, strict=True)]
        repeats = Counter(line for line, keep in zip(left, usable, strict=True) if keep)
        lengths = [log_lengths(side) for side in [sources, translations]]
        if usable.any():
            lengths = [side - np.median(side[usable]) for side in lengths]
        found = [[set(_ANCHOR.findall(line)) for line in side] for side in [left, right]]
        anchors = sorted(set().union(*found[0]) & set().union(*found[1]))
        return cls(
            usable=usable,
            distinct=np.array(
                [*{line: i for i, line in enumerate(right) if line}.values()], np.intp
            ),
            repeats=np.array([max(1, repeats[line]) for line in left], dtype=np.float64),
            source_lengths=lengths[0],
            translation_lengths=lengths[1],
            source_anchors=_incidence(found[0], anchors),
            translation_anchors=_incidence(found[1], anchors),
            anchors=anchors,
            source_words=_word_vectors(left),
            translation_words=_word_vectors(right),
        )

    def evidence(self) -> Floats:
        """Give the log odds, against chance, that translation `j` is that of source `j - offset`.

        There is a row for each translation and a column for each of `OFFSETS`. The odds of a row
        average 1, so those of a source that is no likelier than its neighbours are an e-value.
        """
        count = len(self.usable)
        translations = np.arange(count)[:, None]
        inside = (translations - OFFSETS >= 0) & (translations - OFFSETS < count)
        sources = np.clip(translations - OFFSETS, 0, count - 1)
        scores = (
            self._length_scores(sources, translations)
            + self._anchor_scores(sources)
            + self._twin_scores(sources)
        )
        shares = special.softmax(np.where(inside, scores, -np.inf), axis=1)
        odds = _softened(shares * inside.sum(axis=1, keepdims=True))
        return np.where(inside & self.usable[:, None], odds, 0.0)

    def length_evidence(self, sources: Lines, translations: Lines) -> Floats:
        """Give the log odds, by length alone, that each translation belongs to its source."""
        anyone = np.linspace(0, len(self.usable) - 1, 200).astype(np.intp)
        chance = np.exp(self._length_scores(anyone[None, :], translations[:, None])).mean(axis=1)
        return _softened(np.exp(self._length_scores(sources, translations)) / chance)

    def variant_shares(self) -> tuple[float, float]:
        """Give the shares of the sources and the distinct translations that have a close twin."""
        sides = [self.source_words, self.translation_words[self.distinct]]
        sources, translations = (_nearest(side)[1][:, 0] > _CLOSE_COSINE for side in sides)
        return float(sources.mean()), float(translations.mean())

    def _length_scores(self, sources: Lines, translations: Lines) -> Floats:
        gaps = self.translation_lengths[translations] - self.source_lengths[sources]
        return -_LENGTH_WEIGHT * np.log1p((gaps / _LENGTH_SPREAD) ** 2)

    def _anchor_scores(self, sources: Lines) -> Floats:
        """An anchor counts for more when it is rare, and about as frequent on both sides."""
        counts = np.array([self.source_anchors.sum(axis=0), self.translation_anchors.sum(axis=0)])
        most, least = counts.max(axis=0), counts.min(axis=0)
        weights = np.log(len(self.usable) / most) * least / most
        weighted = self.source_anchors @ sparse.diags_array(weights)
        shared = _products(self.translation_anchors, weighted, sources)
        missing = (self.source_anchors @ weights)[sources] - shared
        return np.asarray(_SHARED_WEIGHT * shared - _MISSING_WEIGHT * missing)

    def _twin_scores(self, sources: Lines) -> Floats:
        """Sources with the same words have like translations, however poor the translator.

        A source's twin is the source most like it. The twin's translation is on the twin's own
        line if that part of the file is in step, and otherwise at the offset that is being tried.
        """
        twins, likeness = _nearest(self.source_words)
        in_step = twins[sources]
        shifted = np.clip(in_step + OFFSETS[:, None], 0, len(twins) - 1)
        places = np.stack([in_step, shifted], axis=-1)
        alike = _products(self.translation_words, self.translation_words, places)
        alike[places == np.arange(len(twins))[:, None, None, None]] = 0
        return np.asarray(_TWIN_WEIGHT * (alike.max(axis=-1) * likeness[sources]).sum(axis=-1))


def word_agreement(sources: Sequence[str], translations: Sequence[str]) -> float:
    """How closely each recurring source word keeps company with some word of the translations.

    It is the mean of their best Dice coefficients, and 1 for a word-for-word translation. A word
    that is too rare to tell counts as 0.
    """
    sides, rare = [], []
    for lines in [sources, translations]:
        words = [set(_WORD.findall(_plain(line))) for line in lines]
        counts = Counter(word for line in words for word in line)
        # A word that is on nearly every line agrees with its like whatever the order.
        recurring = [word for word, count in counts.items() if 4 <= count <= 0.8 * len(lines)]
        sides.append(_incidence(words, recurring))
        rare.append(sum(count for count in counts.values() if count < 4))
    source_words, target_words = sides
    if not (source_words.shape[1] and target_words.shape[1]):
        return 0.0
    source_counts, target_counts = source_words.sum(axis=0), target_words.sum(axis=0)
    together = (source_words.T @ target_words).tocoo()
    together.data = 2 * together.data / (source_counts[together.row] + target_counts[together.col])
    best = together.max(axis=1).toarray().ravel()
    return float(best @ source_counts / (source_counts.sum() + rare[0]))


def log_lengths(lines: Sequence[str]) -> Floats:
    """The added characters keep the ratio of two very short lines from counting for much."""
    return np.log(np.array([len(line.strip()) for line in lines], dtype=np.float64) + 2)


def _plain(line: str) -> str:
    text = unicodedata.normalize("NFKC", line[:_READ_CHARACTERS].strip())
    return _QUOTES.sub('"', text.casefold())


def _usable(sources: Sequence[str], translations: Sequence[str]) -> NDArray[np.bool_]:
    pairs = list(zip(sources, translations, strict=True))
    first_seen = {pair: line for line, pair in reversed(list(enumerate(pairs)))}
    # An error message may hold a counter or a time.
    answers = {line: re.sub(r"\d+", "0", line) for line in translations}
    sources_of = Counter(answers[translation] for _, translation in first_seen)
    many = max(20, len(pairs) // 20)
    return np.array(
        [
            translation not in ("", source)
            and sources_of[answers[translation]] <= many
            and not _is_loop(translation)
            and first_seen[source, translation] == line
            for line, (source, translation) in enumerate(pairs)
        ]
    )


def _is_loop(line: str) -> bool:
    words = _WORD.findall(line)[-30:]
    return 2 * len(set(words)) < len(words)


def _softened(odds: Floats) -> Floats:
    return np.log(_ODD_SHARE + (1 - _ODD_SHARE) * odds)


def _incidence(lines: Sequence[set[str]], tokens: Sequence[str]) -> sparse.csr_array:
    numbers = {token: number for number, token in enumerate(tokens)}
    rows = [sorted(numbers[token] for token in line if token in numbers) for line in lines]
    columns = np.array([number for row in rows for number in row], dtype=np.intp)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(tokens)))


def _word_vectors(lines: Sequence[str]) -> sparse.csr_array:
    """Make unit TF-IDF vectors. Characters and their pairs are the words of unspaced text."""
    found = [{*_WORD.findall(line), *_PAIR.findall(line)} for line in lines]
    counts = Counter(word for line in found for word in line)
    # The commonest words say little, and comparing them would take most of the time.
    words = sorted(word for word, count in counts.items() if count <= max(50, len(lines) // 10))
    weights = np.log((len(lines) + 1) / np.array([counts[word] for word in words]))
    vectors = _incidence(found, words) @ sparse.diags_array(weights)
    norms = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(norms, 1e-9)) @ vectors)


def _chunks(left: sparse.csr_array, right: sparse.csr_array) -> Iterator[tuple[Lines, Floats]]:
    """Yield the rows of `left @ right.T`, a few at a time."""
    transposed = right.T.tocsr()
    for start in range(0, left.shape[0], _CHUNK_LINES):
        rows = np.arange(start, min(start + _CHUNK_LINES, left.shape[0]))
        yield rows, (left[rows] @ transposed).toarray()


def _products(left: sparse.csr_array, right: sparse.csr_array, places: Lines) -> Floats:
    """Give the product of each row `j` of `left` with the rows `places[j]` of `right`."""
    flat = places.reshape(len(places), -1)
    parts = [np.take_along_axis(part, flat[rows], axis=1) for rows, part in _chunks(left, right)]
    return np.concatenate(parts).reshape(places.shape)


def _nearest(vectors: sparse.csr_array) -> tuple[Lines, Floats]:
    """For each line, give the other lines that are most like it, and their cosines."""
    lines = np.zeros((vectors.shape[0], _TWINS), dtype=np.intp)
    cosines = np.zeros(lines.shape)
    for rows, part in _chunks(vectors, vectors):
        each = np.arange(len(rows))
        part[each, rows] = 0
        for rank in range(_TWINS):
            best = part.argmax(axis=1)
            lines[rows, rank], cosines[rows, rank] = best, part[each, best]
            part[each, best] = 0
    return lines, cosines
