"""A trained tagger, and the folder that holds it: safetensors and JSON, and nothing else."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from negprobe.errors import NegprobeError, first_line
from negprobe.files import files_hash, whole_file, write_text
from negprobe.protocols import Progress, silent
from negprobe.scope.annotations import Instance, Sentence
from negprobe.scope.neural.encoder import WordEncoder
from negprobe.scope.neural.network import Network, Vocabulary
from negprobe.scope.settings import ModelSettings
from negprobe.translators.devices import choose_device, explaining_full_gpu
from negprobe.version import __version__

FORMAT_VERSION = 1
DESCRIPTION = "scope.json"
WEIGHTS = "model.safetensors"
_VOCABULARY = "vocabulary.json"
_ENCODER = "encoder"
_BATCH_TOKENS = 1024
_REMEDY = "free some, or use --device cpu"


@dataclass(frozen=True)
class ScopeModel:
    network: Network
    language: str

    def move_to(self, device: torch.device) -> None:
        with explaining_full_gpu("loading the scope model", _REMEDY):
            self.network.to(device)

    @torch.no_grad()
    def tag(self, instances: Sequence[Instance], progress: Progress = silent) -> list[list[int]]:
        if self.network.settings.pos:
            require_tags([sentence for sentence, _ in instances])
        self.network.eval()
        examples = [self.network.example(sentence, cue) for sentence, cue in instances]
        waiting = sorted(range(len(examples)), key=lambda i: examples[i].size)
        scopes: dict[int, list[int]] = {}
        while waiting:
            count = max(1, _BATCH_TOKENS // examples[waiting[-1]].size)
            batch = waiting[-count:]
            del waiting[-count:]
            with explaining_full_gpu("resolving scopes", _REMEDY):
                decoded = self.network.decode([examples[i] for i in batch])
            scopes.update(zip(batch, decoded, strict=True))
            progress("Resolving scopes", len(scopes), len(examples))
        return [scopes[i] for i in range(len(examples))]

    def save(self, folder: Path, training: Mapping[str, Any]) -> None:
        """The description goes last, because it is what makes the folder a model."""
        if self.network.encoder:
            scratch = folder / f".{_ENCODER}"
            self.network.encoder.describe_in(scratch)
            shutil.rmtree(folder / _ENCODER, ignore_errors=True)
            scratch.replace(folder / _ENCODER)
        weights = {name: w.cpu().contiguous() for name, w in self.network.state_dict().items()}
        with whole_file(folder / WEIGHTS) as scratch:
            save_file(weights, scratch)
        write_text(folder / _VOCABULARY, json.dumps(asdict(self.network.vocabulary)) + "\n")
        description = {
            "format_version": FORMAT_VERSION,
            "negprobe": __version__,
            "language": self.language,
            "settings": asdict(self.network.settings),
            "training": training,
            "hash": _hash(folder),
        }
        write_text(folder / DESCRIPTION, json.dumps(description, indent=2) + "\n")


def require_tags(sentences: Sequence[Sentence]) -> None:
    if any(sentence.tags is None for sentence in sentences):
        raise NegprobeError(
            "a model with --pos needs parts of speech, and this input has none; "
            "train without --pos, or give a corpus with tags in its sixth column"
        )


def read_description(folder: Path) -> dict[str, Any]:
    if not (folder / DESCRIPTION).is_file():
        if (folder / "training" / "recipe.json").is_file() and not (folder / WEIGHTS).exists():
            raise NegprobeError(f"the training in {folder} is unfinished; repeat its command")
        raise NegprobeError(
            f"{folder} is not a scope model (it has no {DESCRIPTION}); "
            "give rule, or a folder made by negprobe scope train"
        )
    try:
        description: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
        version = description["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error
    if version != FORMAT_VERSION:
        raise NegprobeError(
            f"{folder} has format version {version}, and this negprobe reads {FORMAT_VERSION}; "
            "upgrade negprobe"
        )
    return description


def load_model(folder: Path, device: str = "auto") -> ScopeModel:
    description, place = read_description(folder), choose_device(device)
    try:
        # Safetensors has no checksums, so a changed weight would load without a word.
        if "hash" in description and description["hash"] != _hash(folder):
            raise ValueError("its weights or vocabulary have changed since it was saved")
        settings = ModelSettings(**description["settings"])
        vocabulary = Vocabulary(**json.loads((folder / _VOCABULARY).read_bytes()))
        encoder = WordEncoder.unfilled(folder / _ENCODER, settings) if settings.encoder else None
        model = ScopeModel(Network(settings, vocabulary, encoder), description["language"])
        model.network.load_state_dict(load_file(folder / WEIGHTS))
    except Exception as error:  # each library has its own for a file that it can't read
        raise damaged(folder, error) from error
    model.move_to(place)
    return model


def _hash(folder: Path) -> str:
    return files_hash([folder / WEIGHTS, folder / _VOCABULARY])


def damaged(folder: Path, error: Exception) -> NegprobeError:
    return NegprobeError(
        f"the model in {folder} is damaged ({first_line(error)}); copy it again, or train it again"
    )
