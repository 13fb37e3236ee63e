"""Asking an inference model whether a premise supports a hypothesis, and keeping its answers."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from negprobe.errors import NegprobeError, first_line
from negprobe.files import text_hash, user_path
from negprobe.judging.unmatched import head_for, hypothesis_states
from negprobe.protocols import Progress, Translation
from negprobe.translators.cache.database import Store
from negprobe.translators.devices import choose_device, explaining_full_gpu
from negprobe.translators.model_files import setup_hash, weights_hash

DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"

_FILES = ["*.json", "*.model", "vocab.txt", "merges.txt", "*.safetensors"]
_BATCH_TOKENS = {"cpu": 1500, "cuda": 12_000}
_MOST_TOKENS = 512
"""Inference models are trained on short texts, whatever length their positions allow."""


class Question(NamedTuple):
    premise: str
    hypothesis: str


class Answer(NamedTuple):
    """The first two probabilities leave the rest to the answer that the premise doesn't say."""

    entailment: float
    contradiction: float
    unmatched: float | None = None
    """The probability that the hypothesis has a negation which the premise lacks, or None if the
    model has no head for that."""


class Unavailable(NegprobeError):
    """The model is no folder, and can't be downloaded."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(
            f"the judge {name!r} is not a folder and could not be downloaded ({reason}); "
            "check the name and the network, or pass --judge rules"
        )
        self.reason = reason


class InferenceModel:
    """Its files are found at once, and loaded when the first question is not in `store`."""

    def __init__(self, name: str, device: str, store: Store) -> None:
        self.name, self._device, self._store = name, device, store
        self._folder = user_path(name) if user_path(name).is_dir() else _download(name)
        self._labels = _labels(self._folder, name)
        parameters = weights_hash(self._folder)
        self.weights = text_hash(parameters + setup_hash(self._folder))
        self.head = head_for(parameters)
        self._key = text_hash(f"{self.weights}{self.head}") if self.head else self.weights
        self.settings: dict[str, object] = {"judge": name, "judge_weights": self.weights}

    def ask(
        self, questions: Sequence[Question], task: str, progress: Progress
    ) -> dict[Question, Answer | None]:
        """The answer is None where the two texts are too long for the model. Nothing is cut."""
        # The cache holds no text, since users' sentences may be confidential.
        digests = {
            question: hashlib.sha256(json.dumps(question).encode()).hexdigest()[:32]
            for question in questions
        }
        known = self._store.get(self._key, list(digests.values()))
        missing = [question for question, digest in digests.items() if digest not in known]
        for batch in self._batches(missing) if missing else []:
            entries = {
                digests[question]: Translation(json.dumps(batch[question])) for question in batch
            }
            self._store.put(self._key, f"judge:{self.name}", entries)
            known |= entries
            progress(task, len(known), len(digests))
        values = {question: json.loads(known[digest].text) for question, digest in digests.items()}
        return {question: value and Answer(*value) for question, value in values.items()}

    def _batches(self, questions: Sequence[Question]) -> Iterator[dict[Question, Answer | None]]:
        tokenizer, network = self._loaded
        positions = getattr(network.config, "max_position_embeddings", _MOST_TOKENS)
        limit = min(_MOST_TOKENS, tokenizer.model_max_length, positions)
        encoded = {
            # The tokenizer can't take half a character.
            question: tokenizer(
                *(text.encode(errors="replace").decode() for text in question),
                split_special_tokens=True,
                verbose=False,
            )
            for question in questions
        }
        lengths = {question: len(encoded[question]["input_ids"]) for question in questions}
        yield {question: None for question in questions if lengths[question] > limit}
        waiting = sorted((q for q in questions if lengths[q] <= limit), key=lengths.__getitem__)
        while waiting:
            size = max(1, _BATCH_TOKENS[network.device.type] // lengths[waiting[-1]])
            batch, waiting = waiting[-size:], waiting[:-size]
            answers = self._infer([encoded[question] for question in batch])
            yield dict(zip(batch, answers, strict=True))

    def _infer(self, encoded: list[Any]) -> list[Answer]:
        import torch

        tokenizer, network = self._loaded
        with torch.inference_mode(), explaining_full_gpu("judging", "use --device cpu"):
            inputs = tokenizer.pad(encoded, return_tensors="pt").to(network.device)
            output = network(**inputs, output_hidden_states=bool(self.head))
            answers = output.logits.softmax(-1)[:, self._labels].tolist()
            if head := self.head:
                for row, question in enumerate(encoded):
                    segments = question.sequence_ids()
                    states = hypothesis_states(output.hidden_states, head.layers, row, segments)
                    answers[row].append(head.share(states))
        # Rounding hides the last digits, which depend on what else is in the batch.
        return [Answer(*(round(share, 4) for share in shares)) for shares in answers]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from negprobe.translators.huggingface.transformers import quiet_transformers

        device = choose_device(self._device)
        try:
            with quiet_transformers():
                tokenizer = AutoTokenizer.from_pretrained(self._folder, trust_remote_code=False)
                network, report = AutoModelForSequenceClassification.from_pretrained(
                    self._folder,
                    dtype=torch.float32,
                    trust_remote_code=False,
                    output_loading_info=True,
                )
        except Exception as error:  # Each format of file has its own exceptions.
            raise NegprobeError(
                f"the judge {self.name!r} could not be loaded ({first_line(error)}); "
                "restore its files, or pass --judge rules"
            ) from error
        if report["missing_keys"]:
            raise NegprobeError(
                f"the judge {self.name!r} lacks the weights {min(report['missing_keys'])}; "
                "give a model that was trained for natural language inference"
            )
        # Where its files are missing, transformers makes a tokenizer that knows no word.
        if 2 * len(tokenizer) < network.config.vocab_size:
            raise NegprobeError(
                f"the judge {self.name!r} lacks its vocabulary; save its tokenizer in its folder"
            )
        with explaining_full_gpu("loading the judge", "use --device cpu"):
            return tokenizer, network.to(device).eval()


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from negprobe.translators.huggingface.failures import download_failure

    try:
        folder = Path(hf_hub_download(name, "config.json")).parent
        _labels(folder, name)  # This spares downloading a model of another kind.
        fetch = partial(snapshot_download, name, revision=folder.name, ignore_patterns=["*/*"])
        # With the weights there, the bars would only announce that nothing is fetched.
        with disable_progress_bars() if _has_weights(folder) else nullcontext():
            fetch(allow_patterns=_FILES)
            if not _has_weights(folder):
                fetch(allow_patterns=["pytorch_model*.bin"])
    except NegprobeError:
        raise
    except Exception as error:  # The hub client passes on its HTTP library's exceptions.
        raise Unavailable(name, download_failure(error)) from error
    if not _has_weights(folder):
        raise Unavailable(name, "its weights are missing")
    return folder


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors")) or any(folder.glob("pytorch_model*.bin"))


def _labels(folder: Path, name: str) -> list[int]:
    """Give the places of entailment and contradiction among the model's outputs."""
    try:
        labels = json.loads((folder / "config.json").read_bytes())["id2label"]
        places = {label.lower(): int(place) for place, label in labels.items()}
        return [places["entailment"], places["contradiction"]]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise NegprobeError(
            f"the judge {name!r} has no config.json whose id2label names entailment and "
            f"contradiction; give a model for natural language inference, such as {DEFAULT_MODEL}"
        ) from error
