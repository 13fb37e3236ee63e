"""The training loop: batches, schedule, updates, validation and checkpoints."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import MarianMTModel, MarianTokenizer

from negprobe.checkpoints import State, load_checkpoint, save_checkpoint
from negprobe.errors import warn
from negprobe.protocols import Progress
from negprobe.reading.parallel import Example
from negprobe.training.marian.model import MAX_POSITIONS, Preset, export_network
from negprobe.training.marian.optimizers import build_optimizers

Encoded = tuple[list[int], list[int]]


def encode(examples: Sequence[Example], tokenizer: MarianTokenizer) -> list[Encoded]:
    """Turn into token ids the examples that fit the model's positions."""
    end = [tokenizer.eos_token_id]
    # The vocabulary's ids are SentencePiece's own, which is far faster than the tokenizer.
    sources = tokenizer.spm_source.encode([example.source for example in examples])
    targets = tokenizer.spm_target.encode([example.target for example in examples])
    return [
        (source + end, target + end)
        for source, target in zip(sources, targets, strict=True)
        if max(len(source), len(target)) < MAX_POSITIONS
    ]


@dataclass(frozen=True)
class Trainer:
    network: MarianMTModel
    train: Sequence[Encoded]
    validation: Sequence[Encoded]
    preset: Preset
    minutes: float | None
    seed: int

    def fit(self, checkpoint: Path, out: Path, progress: Progress) -> State:
        """Train until the epochs or the minutes run out, keeping the best network in `out`."""
        optimizers = build_optimizers(self.network, self.preset.weight_decay)
        state = State()
        if checkpoint.exists():
            state = load_checkpoint(checkpoint, self.network, optimizers)
            if self._share_done(state) >= 1:
                warn(f"the training in {out} is finished; raise --minutes or --epochs to go on")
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
        by_time = state.seconds / (60 * self.minutes) if self.minutes else 0
        return max(state.epochs / self.preset.epochs, by_time)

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
            logits, targets = _predict(self.network, examples)
        gradient = loss_gradient(logits.detach(), targets, self.preset.label_smoothing)
        torch.autograd.backward(logits, gradient)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in optimizers:
            for settings in optimizer.param_groups:
                settings["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()

    @torch.no_grad()
    def _validate(self, state: State, out: Path) -> None:
        self.network.eval()
        loss, tokens = 0.0, 0
        for examples in _group(self.validation, self.preset.batch_tokens, "validation"):
            logits, targets = _predict(self.network, examples)
            loss += torch.nn.functional.cross_entropy(logits, targets, reduction="sum").item()
            tokens += len(targets)
        perplexity = math.exp(loss / tokens)
        if perplexity < state.best_perplexity:
            export_network(self.network, out)
        state.validations.append(
            {"step": state.step, "seconds": state.seconds, "perplexity": perplexity}
        )


def _predict(
    network: MarianMTModel, examples: Sequence[Encoded]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Give the logits for each real target token, and those tokens.

    <pad> is left out of the output layer, so it gets no gradient and its embedding stays at
    zero: Marian starts decoding from a zero vector, and CTranslate2's converter relies on that.
    """
    pad = network.config.pad_token_id
    source, target = (_padded(side, pad, network.device) for side in zip(*examples, strict=True))
    states = network.model(
        input_ids=source,
        attention_mask=source != pad,
        decoder_input_ids=network.prepare_decoder_input_ids_from_labels(target),
        use_cache=False,
    ).last_hidden_state
    real = target != pad
    return torch.nn.functional.linear(states[real], network.lm_head.weight[:-1]), target[real]


def _padded(rows: Sequence[list[int]], pad: int, device: torch.device) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [pad] * (width - len(row)) for row in rows], device=device)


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
    text = f"Training, epoch {int(state.epochs) + 1}"
    if state.validations:
        text += f", validation perplexity {state.validations[-1]['perplexity']:.2f}"
    return text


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
