"""The training loop: batches, schedule, updates, validation and checkpoints."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import MarianMTModel

from negprobe.checkpoints import State, load_checkpoint, save_checkpoint
from negprobe.errors import NegprobeError, warn
from negprobe.protocols import Progress
from negprobe.reading.parallel import Example
from negprobe.training.marian.model import Schedule, export_network
from negprobe.training.marian.optimizers import build_adamw, build_optimizers
from negprobe.translators.huggingface.families import Plain

Encoded = tuple[list[int], list[int]]

# Guessing among a million tokens has a loss of 14.
_DIVERGED_LOSS = 100


def encode(examples: Sequence[Example], codec: Plain, positions: int) -> list[Encoded]:
    """Turn into token ids the examples that fit the model's positions."""
    encoded = ((codec.source_ids(source), codec.target_ids(target)) for source, target in examples)
    return [example for example in encoded if _longer_side(example) <= positions]


@dataclass(frozen=True)
class Trainer:
    network: MarianMTModel
    train: Sequence[Encoded]
    validation: Sequence[Encoded]
    preset: Schedule
    minutes: float | None
    seed: int
    updates: int | None = None
    is_fine_tuning: bool = False

    def fit(self, checkpoint: Path, out: Path, progress: Progress) -> State:
        """Train until the epochs or the minutes run out, keeping the best network in `out`.

        With `updates`, it trains for exactly so many and keeps the last network.
        """
        build = build_adamw if self.is_fine_tuning else build_optimizers
        optimizers = build(self.network, self.preset.weight_decay)
        state = State()
        if checkpoint.exists():
            state = load_checkpoint(checkpoint, self.network, optimizers)
            if self.updates and state.step > self.updates:
                raise NegprobeError(
                    f"the training in {out} has had {state.step:,} updates, which is over "
                    "--updates; give another --out"
                )
            if self._share_done(state) >= 1:
                warn(f"the training in {out} is finished; raise {self._limit_met(state)} to go on")
            else:
                warn(f"resuming at update {state.step:,}, after {state.seconds / 60:.1f} minutes")
        started = time.monotonic() - state.seconds
        groups: list[list[Encoded]] = []
        while (done := self._share_done(state)) < 1:
            # Order and dropout depend on the step alone, so a resumed run equals an unbroken one.
            if not groups or state.step % len(groups) == 0:
                seed = f"{self.seed} {int(state.epochs)}"
                groups = _group(self.train, self.preset.batch_tokens, seed)
            torch.manual_seed(self.seed + state.step)
            self._update(groups[state.step % len(groups)], optimizers, self._rate(state.step, done))
            state.step += 1
            state.epochs = state.step / len(groups)
            state.seconds = time.monotonic() - started
            if state.step % self.preset.checkpoint_steps == 0 or self._share_done(state) >= 1:
                self._validate(state, out)
                save_checkpoint(checkpoint, self.network, optimizers, state)
            progress(_describe(state), min(1, self._share_done(state)), 1)
        return state

    def _share_done(self, state: State) -> float:
        if self.updates:
            return state.step / self.updates
        by_time = state.seconds / (60 * self.minutes) if self.minutes else 0
        return max(state.epochs / self.preset.epochs, by_time)

    def _limit_met(self, state: State) -> str:
        if self.updates:
            return "--updates"
        return "--epochs" if state.epochs >= self.preset.epochs else "--minutes"

    def _rate(self, step: int, done: float) -> float:
        """Warm up (within the first tenth at the latest), hold, then fall to zero at the end."""
        warmup = max((step + 1) / self.preset.warmup_steps, done / 0.1)
        return self.preset.learning_rate * min(warmup, 1, (1 - done) / 0.7)

    def _update(
        self, examples: Sequence[Encoded], optimizers: Sequence[torch.optim.Optimizer], rate: float
    ) -> None:
        self.network.train()
        device = self.network.device
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            logits, targets = _predict(self.network, examples, self.is_fine_tuning)
        gradient = loss_gradient(logits.detach(), targets, self.preset.label_smoothing)
        torch.autograd.backward(logits, gradient)
        # Marian starts decoding from the zero vector of <pad>, and CTranslate2 relies on that.
        self.network.lm_head.weight.grad[self.network.config.pad_token_id] = 0
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in optimizers:
            for settings in optimizer.param_groups:
                settings["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()

    @torch.no_grad()
    def validation_loss(self) -> float:
        """Give the cross-entropy for each target token, without label smoothing."""
        self.network.eval()
        loss, tokens = 0.0, 0
        for examples in _group(self.validation, self.preset.batch_tokens, "validation"):
            logits, targets = _predict(self.network, examples, self.is_fine_tuning)
            loss += torch.nn.functional.cross_entropy(logits, targets, reduction="sum").item()
            tokens += len(targets)
        return loss / tokens

    def _validate(self, state: State, out: Path) -> None:
        loss = self.validation_loss()
        if not loss < _DIVERGED_LOSS:
            raise NegprobeError(
                f"the training diverged by update {state.step:,}; "
                "give a lower --learning-rate and another --out"
            )
        perplexity = math.exp(loss)
        if self.updates:
            # The earlier checkpoints don't compete with this one.
            state.validations.clear()
        if perplexity < state.best_perplexity:
            export_network(self.network, out, self.is_fine_tuning)
        state.validations.append(
            {"step": state.step, "seconds": state.seconds, "perplexity": perplexity}
        )


def _predict(
    network: MarianMTModel, examples: Sequence[Encoded], with_pad: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    """Give the logits for each real target token, and those tokens.

    With <pad> they are transformers' own logits. A new network, whose last token it is, is trained
    without it, as Marian itself does.
    """
    sources, targets = zip(*examples, strict=True)
    source, source_mask = _padded(sources, network.device)
    target, real = _padded(targets, network.device)
    states = network.model(
        input_ids=source,
        attention_mask=source_mask,
        decoder_input_ids=network.prepare_decoder_input_ids_from_labels(target),
        use_cache=False,
    ).last_hidden_state[real]
    weight, bias = network.lm_head.weight, network.final_logits_bias[0]
    if with_pad:
        return torch.nn.functional.linear(states, weight, bias), target[real]
    return torch.nn.functional.linear(states, weight[:-1]), target[real]


def _padded(rows: Sequence[list[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Give the rows at one width, and where their tokens are real.

    The filling is 0 and not <pad>, which has two numbers in a model with two vocabularies.
    """
    lengths = torch.tensor(list(map(len, rows)), device=device)
    width = max(map(len, rows))
    ids = torch.tensor([row + [0] * (width - len(row)) for row in rows], device=device)
    return ids, torch.arange(width, device=device) < lengths[:, None]


def loss_gradient(logits: torch.Tensor, targets: torch.Tensor, smoothing: float) -> torch.Tensor:
    """Compute the gradient of label-smoothed cross-entropy with respect to the logits.

    Autograd reaches the same values through several more arrays of tokens by vocabulary, which
    on a CPU takes a third of the whole step.
    """
    gradient = logits.softmax(dim=-1).sub_(smoothing / logits.shape[-1])
    gradient[torch.arange(len(targets)), targets] -= 1 - smoothing
    return gradient.div_(len(targets))


def _has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is emulated and far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _describe(state: State) -> str:
    text = f"Training, epoch {math.ceil(state.epochs)}"
    if state.validations:
        text += f", validation perplexity {state.validations[-1]['perplexity']:.2f}"
    return text


def count_batches(examples: Sequence[Encoded], tokens: int) -> int:
    return len(_group(examples, tokens, "any"))


def _group(examples: Sequence[Encoded], tokens: int, seed: str) -> list[list[Encoded]]:
    """Shuffle the examples into groups of like length, each at most `tokens` a side once padded.

    The number of groups is the same for every seed.
    """
    rng = random.Random(seed)
    ordered = rng.sample(list(examples), len(examples))
    ordered.sort(key=lambda example: (_longer_side(example), len(example[1]), len(example[0])))
    groups: list[list[Encoded]] = [[]]
    for example in ordered:
        if groups[-1] and (len(groups[-1]) + 1) * _longer_side(example) > tokens:
            groups.append([])
        groups[-1].append(example)
    rng.shuffle(groups)
    return groups


def _longer_side(example: Encoded) -> int:
    return max(len(example[0]), len(example[1]))
