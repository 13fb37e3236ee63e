"""The last layer: each word on its own, as in the paper, or all of them together by a CRF.

Both take the BiLSTM's states, and `is_open` for the words to decide on. Punctuation, the cue
itself and padding are not open.
"""

import torch
from torch import Tensor, nn

_NEVER = -1e4  # a score that rules a path out, where minus infinity would give NaN gradients


class Softmax(nn.Module):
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
        """Sentences by words by the label before by the word's label."""
        steps = self.moves(states).unflatten(-1, (2, 2)) + self.scores(states)[:, :, None]
        stay = (1 - torch.eye(2, device=states.device)) * _NEVER
        return torch.where(is_open[..., None, None], steps, stay)
