"""The training loop: batches, schedule, the choice of an epoch, and checkpoints."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from negprobe.checkpoints import State, load_checkpoint, save_checkpoint
from negprobe.errors import NegprobeError, warn
from negprobe.protocols import Progress
from negprobe.scope.annotations import Sentence, with_scopes
from negprobe.scope.neural.model import ScopeModel
from negprobe.scope.neural.network import Example, Network
from negprobe.scope.scoring import score
from negprobe.translators.devices import explaining_full_gpu

LEARNING_RATE = 1e-3
CHECKPOINTS = LATEST, BEST = "checkpoint.safetensors", "best.safetensors"
_WARMUP = 0.05
_DECAY = 0.4
_CHECKPOINT_SECONDS = 300
_REMEDY = (
    "free some or add --device cpu, and the same command resumes at the last checkpoint; "
    "or lower --batch-size and give another --out"
)


@dataclass(frozen=True)
class Trainer:
    model: ScopeModel
    train: Sequence[Sentence]
    dev: Sequence[Sentence]

    @explaining_full_gpu("training", _REMEDY)
    def fit(self, folder: Path, progress: Progress) -> State:
        """Leave the model with its best epoch's weights, or with no dev set its last's.

        The state's `seconds` are CPU time, resumed parts included.
        """
        network, settings = self.model.network, self.model.network.settings
        # A checkpoint leaves out what is frozen, which is most of an encoder's file.
        learnt = nn.ParameterList(w for w in network.parameters() if w.requires_grad)
        optimizer = _optimizer(network)
        state = State()
        if (folder / LATEST).exists():
            state = load_checkpoint(folder / LATEST, learnt, [optimizer])
            warn(f"resuming at update {state.step:,}, after {state.epochs:.1f} epochs")
        examples = [
            network.example(sentence, negation.cue, negation.scope)
            for sentence in self.train
            for negation in sentence.cued_negations
        ]
        per_epoch = math.ceil(len(examples) / settings.batch_size)
        thaw, total = per_epoch * settings.frozen_epochs, per_epoch * settings.epochs
        started, saved = time.process_time() - state.seconds, time.monotonic()
        batches: list[list[Example]] = []
        while state.step < total:
            # Order and dropout depend on the step alone, so a resumed run equals an unbroken one.
            epoch, index = divmod(state.step, per_epoch)
            if not batches or index == 0:
                batches = _batches(examples, settings.batch_size, f"{settings.seed} {epoch}")
            torch.manual_seed(settings.seed * total + state.step)
            if network.encoder:
                network.encoder.hold(settings.frozen or state.step < thaw)
            _update(network, optimizer, batches[index], _rate(state.step, thaw, total))
            state.step += 1
            state.epochs = state.step / per_epoch
            ends_epoch = state.step % per_epoch == 0
            if ends_epoch and self.dev:
                state.validations.append({"epoch": epoch + 1, **self._validate()})
                if best_validation(state) is state.validations[-1]:
                    save_checkpoint(folder / BEST, learnt, [], state)
            state.seconds = time.process_time() - started
            if ends_epoch or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                save_checkpoint(folder / LATEST, learnt, [optimizer], state)
                saved = time.monotonic()
            progress(_describe(state, epoch + 1, settings.epochs), state.step, total)
        if self.dev:
            load_checkpoint(folder / BEST, learnt, [])
        return state

    def _validate(self) -> dict[str, float]:
        scores = score(self.dev, with_scopes(self.dev, self.model))
        return {
            "scope_f1": scores.scopes.f1,
            "scope_recall": scores.scopes.recall,
            "token_f1": scores.scope_tokens.f1,
        }


def best_validation(state: State) -> dict[str, float] | None:
    """The sum of the two F1 scores decides, as it is steadier than either on a small dev set."""
    return max(
        reversed(state.validations),
        key=lambda scores: scores["scope_f1"] + scores["token_f1"],
        default=None,
    )


def _optimizer(network: Network) -> torch.optim.Adam:
    pretrained = set(network.encoder.model.parameters()) if network.encoder else set()
    learnt = [weight for weight in network.parameters() if weight.requires_grad]
    groups = [
        {"params": [w for w in learnt if w not in pretrained], "peak": LEARNING_RATE},
        {"params": [w for w in learnt if w in pretrained], "peak": network.settings.encoder_rate},
    ]
    return torch.optim.Adam(groups, fused=True)


def _batches(examples: Sequence[Example], size: int, seed: str) -> list[list[Example]]:
    """Examples of about one length go together, so that little time goes on padding."""
    chance = random.Random(seed)
    ordered = sorted(examples, key=lambda example: example.size + 2 * chance.random())
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    chance.shuffle(batches)
    return batches


def _rate(step: int, thaw: int, total: int) -> float:
    """Return the share of the peak rates, which rises and falls before `thaw` and after it."""
    start, stop = (0, thaw) if step < thaw else (thaw, total)
    done = (step - start + 0.5) / (stop - start)
    return min(done / _WARMUP, 1, (1 - done) / _DECAY)


def _update(
    network: Network, optimizer: torch.optim.Adam, batch: Sequence[Example], rate: float
) -> None:
    network.train()
    loss = network.loss(batch)
    if not loss.isfinite():
        raise NegprobeError("the training diverged; lower --encoder-rate and give another --out")
    torch.autograd.backward(loss)
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * rate
    optimizer.step()
    optimizer.zero_grad()


def _describe(state: State, epoch: int, epochs: int) -> str:
    text = f"Training, epoch {epoch} of {epochs}"
    if state.validations:
        last = state.validations[-1]
        text += f", dev scope F1 {last['scope_f1']:.1f}, token F1 {last['token_f1']:.1f}"
    return text
