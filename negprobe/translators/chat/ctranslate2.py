"""Decoder-only models through CTranslate2, which computes the start of the prompt only once."""

import json
from pathlib import Path
from typing import Any

import ctranslate2

from negprobe.errors import NegprobeError, first_line
from negprobe.protocols import ModelSpec
from negprobe.translators.chat import allocator
from negprobe.translators.chat.local import LocalChat, Shape, budget
from negprobe.translators.chat.template import Template
from negprobe.translators.devices import cores, is_out_of_memory
from negprobe.translators.huggingface.decoding import Ids
from negprobe.translators.huggingface.model_bin import Header, read_header

# Each copy reads all the weights for every token, which pays only with a batch of about this size.
_FEWEST_BATCH_TOKENS = 6_000
_POSITIONS = 8192  # for a folder that doesn't say


class CTranslate2Chat(LocalChat):
    """Runs the converted model in `folder` on `spec.device`, which is cpu or cuda."""

    def __init__(
        self,
        spec: ModelSpec,
        template: Template,
        max_tokens: int | None,
        folder: Path,
        shape: Shape,
        weights: str,
    ) -> None:
        # A batch for each core beats all cores on each batch. The copies share the weights.
        affordable = budget("cpu") // (_FEWEST_BATCH_TOKENS * shape.token_bytes)
        dividing = (
            count for count in range(1, min(cores(), affordable) + 1) if not cores() % count
        )
        copies = max(dividing, default=1) if spec.device == "cpu" else 1
        super().__init__(spec, template, max_tokens, shape, spec.device, copies)
        try:
            self._names = vocabulary(folder)
            self._model = ctranslate2.Generator(
                str(folder),
                device=spec.device,
                compute_type=spec.dtype,
                inter_threads=copies,
                intra_threads=cores() // copies,
            )
        except (RuntimeError, ValueError) as error:
            if is_out_of_memory(error):
                raise self._too_large() from error
            raise NegprobeError(
                f"the model {spec.name!r} can't be loaded ({first_line(error)}); convert it again"
            ) from error
        if spec.device == "cpu":
            allocator.keep_freed_memory()
        self.info = self._describe(weights, "ctranslate2", ctranslate2.__version__)

    def close(self) -> None:
        del self._model
        if self._device == "cpu":
            allocator.return_freed_memory()

    def generate(self, prompts: list[Ids], limits: list[int]) -> list[Ids]:
        # Each prompt was tokenised whole, and the start is split off only where it is the same.
        start = self.template.shared_start
        if not all(ids[: len(start)] == start and len(ids) > len(start) for ids in prompts):
            start = []
        rests = [prompt[len(start) :] for prompt in prompts]
        # When a prompt has one token left, CTranslate2 mistakes the others' rests for answers.
        shortest = min(map(len, rests))
        if len(rests) > 1 and shortest < 2:
            return [self.generate([p], [n])[0] for p, n in zip(prompts, limits, strict=True)]
        # What a prompt has beyond the shortest is read a step at a time.
        steps = [limit + len(rest) - shortest for rest, limit in zip(rests, limits, strict=True)]

        def is_at_limit(step: Any) -> bool:
            steps[step.batch_id] -= 1
            return bool(steps[step.batch_id] <= 0)

        results = self._model.generate_batch(
            list(map(self._named, rests)),
            static_prompt=self._named(start) or None,
            include_prompt_in_result=False,
            max_length=max(limits),
            callback=is_at_limit,
            end_token=self.template.end_tokens,
            return_end_token=True,
        )
        return [result.sequences_ids[0] for result in results]

    def force(self, ids: Ids) -> list[float]:
        return list(self._model.score_batch([self._named(ids)], max_input_length=0)[0].log_probs)

    def _named(self, ids: Ids) -> list[str]:
        return [self._names[token] for token in ids]


def vocabulary(folder: Path) -> list[str]:
    """List the names of a converted model's tokens, in the order of their numbers."""
    if (folder / "vocabulary.json").exists():
        return list(json.loads((folder / "vocabulary.json").read_bytes()))
    if (folder / "vocabulary.txt").exists():
        return (folder / "vocabulary.txt").read_bytes().decode().removesuffix("\n").split("\n")
    raise ValueError("it has no vocabulary.json")


def read_folder(spec: ModelSpec, template: Template) -> tuple[Header, Shape]:
    """Check that a user's converted model has the right tokenizer, and estimate its shape."""
    try:
        header, names = read_header(spec.folder), vocabulary(spec.folder)
    except ValueError as error:
        raise NegprobeError(
            f"the model {spec.name!r} can't be loaded ({first_line(error)}); convert it again"
        ) from error
    tokens = template.tokenizer.get_vocab().items()
    if any(number < len(names) and names[number] != token for token, number in tokens):
        raise NegprobeError(
            f"the tokenizer in {spec.name!r} has another vocabulary than the model; "
            "copy in the tokenizer's files of the model that was converted"
        )
    token_bytes = 2 * 4 * sum(header.attention_widths)
    positions = min(template.tokenizer.model_max_length, _POSITIONS)
    return header, Shape(positions, len(names), token_bytes)
