"""One vector a word from a Hugging Face encoder, which reads a long sentence in windows."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from negprobe.errors import NegprobeError, first_line
from negprobe.files import user_path
from negprobe.scope.settings import ModelSettings
from negprobe.translators.huggingface.transformers import quiet_transformers

# Encoders were trained on running text, not on the Penn Treebank's spelling of it.
_PLAIN = {"``": '"', "''": '"', "`": "'"}
_UNSPACED = re.compile(
    r"(?i)n't$|'(?:s|d|m|ll|re|ve)?$|''$|[,.;:?!)]+$|[\u3000-\u9fff\uff00-\uffef]"
)


@dataclass(frozen=True)
class Pieces:
    """A sentence in subwords."""

    ids: tuple[int, ...]
    counts: tuple[int, ...]
    """How many of them each word has."""


class WordEncoder(nn.Module):
    def __init__(self, model: Any, tokenizer: Any, settings: ModelSettings) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.size: int = model.config.hidden_size
        self.model.requires_grad_(not settings.frozen)
        # A batch touches few rows of this table, yet Adam would go through all of it at each step.
        table = self.model.get_input_embeddings().requires_grad_(False).weight
        self.cue_mark = None
        if settings.mark_cues:
            self.cue_mark = nn.Parameter(torch.randn(table.shape[1]) * table[:1000].std() / 2)
        sample = tokenizer("a", return_special_tokens_mask=True)
        ids, special = sample["input_ids"], sample["special_tokens_mask"]
        self._opening, self._closing = (
            ids[: special.index(0)],
            ids[len(ids) - special[::-1].index(0) :],
        )
        # RoBERTa's first two positions are not for text.
        positions = getattr(model.config, "max_position_embeddings", settings.window + 2) - 2
        self._width = min(settings.window, positions) - len(self._opening) - len(self._closing)
        self._known: dict[tuple[Pieces, tuple[int, ...]], Tensor] | None = None

    @classmethod
    def pretrained(cls, settings: ModelSettings) -> "WordEncoder":
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        name = str(settings.encoder)
        source = str(user_path(name)) if user_path(name).is_dir() else name
        try:
            with quiet_transformers():
                config = AutoConfig.from_pretrained(source, trust_remote_code=False)
                if config.is_encoder_decoder:
                    raise ValueError("it has a decoder too")
                tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
                if len(tokenizer) <= len(tokenizer.all_special_ids):
                    raise ValueError("it has no tokenizer")
                model, loaded = AutoModel.from_pretrained(
                    source,
                    dtype=torch.float32,
                    use_safetensors=True,
                    trust_remote_code=False,
                    output_loading_info=True,
                )
                # Transformers would fill these in at random. The pooler is never used.
                if missing := [key for key in loaded["missing_keys"] if "pooler." not in key]:
                    raise ValueError(f"it has no weights for {min(missing)}")
        except Exception as error:  # the hub client passes on those of its HTTP library
            raise NegprobeError(
                f"can't load the encoder {name!r} ({first_line(error)}); check the network, and "
                "give the name or folder of one with safetensors weights, such as "
                "google-bert/bert-base-cased"
            ) from error
        return cls(model, tokenizer, settings)

    @classmethod
    def unfilled(cls, folder: Path, settings: ModelSettings) -> "WordEncoder":
        """Build the encoder that `describe_in` wrote, with its weights still to be loaded."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        local = {"local_files_only": True, "trust_remote_code": False}
        with quiet_transformers():
            config = AutoConfig.from_pretrained(folder, **local)
            model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
            return cls(model, AutoTokenizer.from_pretrained(folder, **local), settings)

    def describe_in(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def split(self, words: Sequence[str]) -> Pieces:
        texts = [
            ("" if previous in ("", "``", "`", "(") or _UNSPACED.match(word) else " ")
            + _PLAIN.get(word, word)
            for previous, word in itertools.pairwise(["", *words])
        ]
        found = self.tokenizer(
            texts, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        # A tokenizer drops some characters altogether, but every word needs a vector.
        each = [ids or [self.tokenizer.unk_token_id or 0] for ids in found["input_ids"]]
        return Pieces(tuple(itertools.chain(*each)), tuple(map(len, each)))

    def hold(self, held: bool) -> None:
        """While held the encoder learns nothing, and so reads each sentence only once."""
        self._known = (self._known or {}) if held else None

    def forward(self, sentences: Sequence[Pieces], cues: Sequence[Sequence[int]]) -> Tensor:
        """Return a vector for each word of each sentence. `cues` is nonzero at the cue's words."""
        if self._known is None:
            return nn.utils.rnn.pad_sequence(self._read(sentences, cues), batch_first=True)
        # Unless cues are marked, all the negations of a sentence share its vectors.
        seen = [(0,) * len(cue) if self.cue_mark is None else tuple(cue) for cue in cues]
        keys = list(zip(sentences, seen, strict=True))
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self.model.eval()
            with torch.no_grad():
                vectors = self._read([pieces for pieces, _ in new], [cue for _, cue in new])
            self._known.update(zip(new, vectors, strict=True))
        return nn.utils.rnn.pad_sequence([self._known[key] for key in keys], batch_first=True)

    def _read(self, sentences: Sequence[Pieces], cues: Sequence[Sequence[int]]) -> list[Tensor]:
        """Each word is the mean of its subwords, and each subword comes from one window."""
        ids: list[list[int]] = []
        marks, places = [], []
        for pieces, cue in zip(sentences, cues, strict=True):
            marked = [bool(c) for c, n in zip(cue, pieces.counts, strict=True) for _ in range(n)]
            for seen, kept in windows(len(pieces.ids), self._width):
                shift = len(self._opening) - seen.start
                places += [(len(ids), i + shift) for i in kept]
                ids.append([*self._opening, *pieces.ids[seen.start : seen.stop], *self._closing])
                marks.append([False] * len(self._opening) + marked[seen.start : seen.stop])
        device, longest = self.model.device, max(map(len, ids))

        def padded(rows: Sequence[Sequence[int]]) -> Tensor:
            return torch.tensor(
                [[*row, *[0] * (longest - len(row))] for row in rows], device=device
            )

        embedded = self.model.get_input_embeddings()(padded(ids))
        if self.cue_mark is not None:
            embedded = embedded + padded(marks)[..., None] * self.cue_mark
        mask = padded([[1] * len(row) for row in ids])
        states = self.model(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        counts = [count for pieces in sentences for count in pieces.counts]
        words = nn.functional.embedding_bag(
            torch.tensor([row * longest + column for row, column in places], device=device),
            states.flatten(0, 1),
            torch.tensor([0, *itertools.accumulate(counts[:-1])], device=device),
            mode="mean",
        )
        return list(torch.split(words, [len(pieces.counts) for pieces in sentences]))


def windows(length: int, width: int) -> list[tuple[range, range]]:
    """Return what each window reads, and the central part whose vectors are kept.

    Windows overlap by half. The kept parts cover every position once.
    """
    last = max(0, length - width)
    starts = [*range(0, last, max(1, width // 2)), last]
    borders = [0, *((a + width + b) // 2 for a, b in itertools.pairwise(starts)), length]
    return [
        (range(start, min(start + width, length)), range(*kept))
        for start, kept in zip(starts, itertools.pairwise(borders), strict=True)
    ]
