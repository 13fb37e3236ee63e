"""The network of Zhang et al. (2021), sections 4 and 5.1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from negprobe.scope.annotations import Marks, Sentence
from negprobe.scope.neural.encoder import Pieces, WordEncoder
from negprobe.scope.neural.outputs import Crf, Softmax
from negprobe.scope.settings import ModelSettings

EMBEDDING_SIZE = 50
HIDDEN_SIZE = 256
DROPOUT = 0.2
WORD_DROPOUT = 0.1
"""The share of training words shown as unknown, without which that embedding is never learnt."""
WORD_SPREAD = 0.1

_UNKNOWN = 0
_OTHER, _CUE, _AFFIXED = range(3)


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    tags: list[str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], settings: ModelSettings) -> "Vocabulary":
        words = {word.lower() for one in sentences for word in one.words if not settings.encoder}
        tags = {tag for one in sentences for tag in one.tags or () if settings.pos}
        return cls(sorted(words), sorted(tags))


@dataclass(frozen=True)
class Example:
    """A sentence with one cue in question, as numbers. Each list has an entry for each word."""

    words: list[int]
    tags: list[int]
    cues: list[int]
    is_open: list[bool]
    labels: list[int]
    pieces: Pieces | None

    @property
    def size(self) -> int:
        return len(self.pieces.ids if self.pieces else self.words)


class Network(nn.Module):
    def __init__(
        self, settings: ModelSettings, vocabulary: Vocabulary, encoder: WordEncoder | None
    ) -> None:
        super().__init__()
        self.settings, self.vocabulary, self.encoder = settings, vocabulary, encoder
        self._word_ids = {word: number for number, word in enumerate(vocabulary.words, 1)}
        self._tag_ids = {tag: number for number, tag in enumerate(vocabulary.tags, 1)}
        self.words: nn.Module
        if encoder:
            self.words = nn.Sequential(
                nn.Dropout(DROPOUT),
                nn.Linear(encoder.size, HIDDEN_SIZE),
                nn.ReLU(),
                nn.Dropout(DROPOUT),
                nn.Linear(HIDDEN_SIZE, EMBEDDING_SIZE),
            )
        else:
            self.words = nn.Embedding(len(vocabulary.words) + 1, EMBEDDING_SIZE)
            nn.init.normal_(self.words.weight, std=WORD_SPREAD)
        self.tags = nn.Embedding(len(vocabulary.tags) + 1, EMBEDDING_SIZE) if settings.pos else None
        self.cues = nn.Embedding(3, EMBEDDING_SIZE)
        # Two LSTMs, because one bidirectional LSTM would need packed input, which a CPU is slow at.
        size = EMBEDDING_SIZE * (2 + settings.pos)
        self.rightward = nn.LSTM(size, HIDDEN_SIZE, batch_first=True)
        self.leftward = nn.LSTM(size, HIDDEN_SIZE, batch_first=True)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = Crf(2 * HIDDEN_SIZE) if settings.crf else Softmax(2 * HIDDEN_SIZE)

    def example(self, sentence: Sentence, cue: Marks, scope: Iterable[int] = ()) -> Example:
        positions, inside = range(len(sentence.words)), set(scope)
        return Example(
            words=[self._word_ids.get(word.lower(), _UNKNOWN) for word in sentence.words],
            tags=[self._tag_ids.get(tag, _UNKNOWN) for tag in sentence.tags or ()],
            cues=[
                _OTHER if i not in cue else _CUE if cue[i] == word else _AFFIXED
                for i, word in enumerate(sentence.words)
            ],
            is_open=[sentence.is_open(i, cue) for i in positions],
            labels=[int(i in inside) for i in positions],
            pieces=self.encoder.split(sentence.words) if self.encoder else None,
        )

    def loss(self, batch: Sequence[Example]) -> Tensor:
        is_open = self._padded([one.is_open for one in batch]).bool()
        labels = self._padded([one.labels for one in batch])
        return self.output.loss(self._states(batch), is_open, labels) / len(batch)

    def decode(self, batch: Sequence[Example]) -> list[list[int]]:
        is_open = self._padded([one.is_open for one in batch]).bool()
        rows = self.output.decode(self._states(batch), is_open).tolist()
        return [[i for i, inside in enumerate(row) if inside] for row in rows]

    def _states(self, batch: Sequence[Example]) -> Tensor:
        cues = [one.cues for one in batch]
        parts = [self.words(self._word_input(batch)), self.cues(self._padded(cues))]
        if self.tags:
            parts.append(self.tags(self._padded([one.tags for one in batch])))
        inputs = self.dropout(torch.cat(parts, -1))
        # Each sentence is reversed within its own length, so that padding still comes last.
        mirror = self._padded([range(len(cue))[::-1] for cue in cues])[..., None]
        leftward = self.leftward(inputs.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        states: Tensor = self.dropout(torch.cat([self.rightward(inputs)[0], leftward], -1))
        return states

    def _word_input(self, batch: Sequence[Example]) -> Tensor:
        if self.encoder:
            vectors: Tensor = self.encoder([one.pieces for one in batch], [e.cues for e in batch])
            return vectors
        ids = self._padded([one.words for one in batch])
        if self.training:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < WORD_DROPOUT, _UNKNOWN)
        return ids

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        longest = max(map(len, rows))
        full = [[*row, *[0] * (longest - len(row))] for row in rows]
        return torch.tensor(full, dtype=torch.long, device=self.cues.weight.device)
