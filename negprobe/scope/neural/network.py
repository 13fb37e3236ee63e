"""The network of Zhang et al. (2021), sections 4 and 5.1, ending in a softmax or a CRF.

Both last layers take the BiLSTM's states, and `is_open` for the words to decide on. Punctuation,
the cue itself and padding are not open.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from negprobe.scope.annotations import Marks, Sentence
from negprobe.scope.neural.encoder import Pieces, WordEncoder
from negprobe.scope.settings import ModelSettings

EMBEDDING_SIZE = 50
HIDDEN_SIZE = 256
DROPOUT = 0.2
WORD_DROPOUT = 0.1
"""The share of training words shown as unknown, without which that embedding is never learnt."""
WORD_SPREAD = 0.1

_NEVER = -1e4  # a score that rules a path out, where minus infinity would give NaN gradients
_UNKNOWN = 0
_OTHER, _CUE, _AFFIXED = range(3)


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    tags: list[str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], settings: ModelSettings) -> "Vocabulary":
        words = {
            word.lower()
            for sentence in sentences
            for word in sentence.words
            if not settings.encoder
        }
        tags = {tag for sentence in sentences for tag in sentence.tags or () if settings.pos}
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
        size = EMBEDDING_SIZE * (3 if settings.pos else 2)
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
        is_open = self._padded([example.is_open for example in batch]).bool()
        labels = self._padded([example.labels for example in batch])
        return self.output.loss(self._states(batch), is_open, labels) / len(batch)

    def decode(self, batch: Sequence[Example]) -> list[list[int]]:
        is_open = self._padded([example.is_open for example in batch]).bool()
        rows = self.output.decode(self._states(batch), is_open).tolist()
        return [[i for i, inside in enumerate(row) if inside] for row in rows]

    def _states(self, batch: Sequence[Example]) -> Tensor:
        cues = [example.cues for example in batch]
        parts = [self.words(self._word_input(batch)), self.cues(self._padded(cues))]
        if self.tags:
            parts.append(self.tags(self._padded([example.tags for example in batch])))
        inputs = self.dropout(torch.cat(parts, -1))
        # Each sentence is reversed within its own length, so that padding still comes last.
        mirror = self._padded([range(len(cue))[::-1] for cue in cues])[..., None]
        leftward = self.leftward(inputs.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        states: Tensor = self.dropout(torch.cat([self.rightward(inputs)[0], leftward], -1))
        return states

    def _word_input(self, batch: Sequence[Example]) -> Tensor:
        if self.encoder:
            vectors: Tensor = self.encoder(
                [example.pieces for example in batch], [example.cues for example in batch]
            )
            return vectors
        ids = self._padded([example.words for example in batch])
        if self.training:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < WORD_DROPOUT, _UNKNOWN)
        return ids

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        longest = max(map(len, rows))
        full = [[*row, *[0] * (longest - len(row))] for row in rows]
        return torch.tensor(full, dtype=torch.long, device=self.cues.weight.device)


class Softmax(nn.Module):
    """Labels each word on its own, as in the paper."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.scores = nn.Linear(size, 2)

    def loss(self, states: Tensor, is_open: Tensor, labels: Tensor) -> Tensor:
        each = nn.functional.cross_entropy(self.scores(states).mT, labels, reduction="none")
        return (each * is_open).sum()

    def decode(self, states: Tensor, is_open: Tensor) -> Tensor:
        return self.scores(states).argmax(-1).bool() & is_open  # type: ignore[no-any-return]


class Crf(nn.Module):
    """A linear chain in which the score of entering or leaving the scope depends on the word.

    The chain starts outside the scope and passes over the words that are not open.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.scores = nn.Linear(size, 2)
        self.moves = nn.Linear(size, 4)

    def loss(self, states: Tensor, is_open: Tensor, labels: Tensor) -> Tensor:
        steps = self._steps(states, is_open)
        # The gold path keeps the last open word's label over the words in between.
        places = torch.arange(1, labels.shape[1] + 1, device=labels.device) * is_open
        path = nn.functional.pad(labels, (1, 0)).gather(1, places.cummax(1).values)
        moves = 2 * nn.functional.pad(path, (1, -1)) + path
        gold = steps.flatten(2).gather(2, moves[..., None]).sum()
        # Multiplying neighbours in pairs sums over all paths in log(length) rounds.
        while steps.shape[1] > 1:
            even = steps.shape[1] // 2 * 2
            left, right = steps[:, 0:even:2, :, :, None], steps[:, 1:even:2, None]
            steps = torch.cat([(left + right).logsumexp(3), steps[:, even:]], 1)
        return steps[:, 0, 0].logsumexp(-1).sum() - gold

    def decode(self, states: Tensor, is_open: Tensor) -> Tensor:
        steps = self._steps(states, is_open).cpu()
        best, origins = steps[:, 0, 0], []
        for step in steps.unbind(1)[1:]:
            best, origin = (best[:, :, None] + step).max(1)
            origins.append(origin)
        path = [best.argmax(1, keepdim=True)]
        for origin in reversed(origins):
            path.append(origin.gather(1, path[-1]))
        return torch.cat(path[::-1], 1).bool().to(is_open.device) & is_open

    def _steps(self, states: Tensor, is_open: Tensor) -> Tensor:
        """The scores are indexed by sentence, word, previous label and the word's label."""
        steps = self.moves(states).unflatten(-1, (2, 2)) + self.scores(states)[:, :, None]
        stay = (1 - torch.eye(2, device=states.device)) * _NEVER
        return torch.where(is_open[..., None, None], steps, stay)
