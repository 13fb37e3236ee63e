"""Taking over a Marian checkpoint: its network, its tokenizer and its settings."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from negprobe.errors import NegprobeError
from negprobe.files import write_text
from negprobe.languages import Pair
from negprobe.training.base import BaseModel, require_known
from negprobe.training.marian.loop import Encoded
from negprobe.translators.backends import make_spec
from negprobe.translators.catalogue import catalogue
from negprobe.translators.huggingface.transformers import TransformersTranslator
from negprobe.translators.model_files import read_json, tokenizer_files
from negprobe.translators.options import ModelOptions

# A run of unknown characters is one token, so even a foreign script gives only about a quarter.
_MOST_UNKNOWN = 0.2
# These settings tell where a model's files once were.
_PATH_KEYS = ("name_or_path", "_file", "_spm")


def load_base(base: BaseModel, pair: Pair, prefix: str | None) -> TransformersTranslator:
    """Load the model as a run does, in float32, so that it is trained on a run's own tokens."""
    _require_languages(base, pair)
    options = ModelOptions(device="cpu", prefix=prefix)
    spec = make_spec(base.name, base.folder, pair, options)
    loaded = TransformersTranslator(spec, is_reference=True)
    # The position signal is never saved, so it must not be trained.
    for stack in [loaded.network.get_encoder(), loaded.network.get_decoder()]:
        stack.embed_positions.requires_grad_(False)
    return loaded


def require_vocabulary(loaded: TransformersTranslator, examples: Sequence[Encoded]) -> None:
    tokenizer = loaded.tokenizer
    of_target = tokenizer.target_encoder if tokenizer.separate_vocabs else tokenizer.encoder
    for place, (side, numbers) in enumerate([("source", tokenizer.encoder), ("target", of_target)]):
        rows, unknown = [example[place] for example in examples], numbers[str(tokenizer.unk_token)]
        share = sum(row.count(unknown) for row in rows) / sum(map(len, rows))
        require_known(share, _MOST_UNKNOWN, side, "--pair and --init")


def copy_setup(base: BaseModel, out: Path) -> None:
    """Give `out` the tokenizer, the configuration and the generation settings of the base."""
    configs = [base.folder / "config.json", *base.folder.glob("generation_config.json")]
    for file in [*tokenizer_files(base.folder), *configs]:
        shutil.copyfile(file, out / file.name)
    for file in out.glob("*config.json"):
        config = read_json(file, base.name)
        kept = {key: value for key, value in config.items() if not key.endswith(_PATH_KEYS)}
        kept |= {key: "float32" for key in ["dtype", "torch_dtype"] if key in config}
        if kept != config:
            write_text(file, json.dumps(kept, indent=2) + "\n")


def _require_languages(base: BaseModel, pair: Pair) -> None:
    """Compare the pair with the tokenizer's. That may name a group such as ROMANCE, or nothing."""
    file = base.folder / "tokenizer_config.json"
    config = read_json(file, base.name) if file.exists() else {}
    two_letters = {code[:3]: language for language, code in catalogue().nllb_codes.items()}
    named = [str(config.get(key)) for key in ["source_lang", "target_lang"]]
    for name, wanted in zip(named, [pair.source, pair.target], strict=True):
        language = two_letters.get(name, name)
        if len(language) == len(wanted) == 2 and language != wanted:
            raise NegprobeError(
                f"the model {base.name!r} translates {'-'.join(named)}, not {pair}; check --pair"
            )
