"""What the files of a Sockeye model say about it."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import yaml

from negprobe.errors import NegprobeError, first_line

WEIGHTS = "params.best"
# Sockeye's --max-output-length-num-stds.
_OUTPUT_DEVIATIONS = 2


@dataclass(frozen=True)
class SockeyeFolder:
    version: str
    generation: int
    source_vocabulary: frozenset[str]
    target_vocabulary: frozenset[str]
    max_source: int
    """The most tokens that Sockeye takes without cutting the sentence, as is `max_target`."""
    max_target: int
    length_ratio: float
    length_deviation: float

    @classmethod
    def read(cls, folder: Path, name: str) -> Self:
        try:
            version = (folder / "version").read_text(encoding="utf-8").strip()
            if not version.startswith(("2.", "3.")):
                raise NegprobeError(
                    f"the model {name!r} is from Sockeye {version[:20]!r}; give one from 2 or 3"
                )
            # BaseLoader makes nothing but strings, lists and dicts, whatever the tags ask for.
            config = yaml.load((folder / "config").read_bytes(), yaml.BaseLoader)["config_data"]
            statistics = config["data_statistics"]
            if any(config.get(f"num_{side}_factors", "1") != "1" for side in ["source", "target"]):
                raise NegprobeError(
                    f"the model {name!r} uses factors, which a moved word would not have; "
                    "wrap it and its tagger in a program for --command"
                )
            (folder / WEIGHTS).stat()
            return cls(
                version,
                int(version[0]),
                frozenset(json.loads((folder / "vocab.src.0.json").read_bytes())),
                frozenset(json.loads((folder / "vocab.trg.0.json").read_bytes())),
                int(config["max_seq_len_source"]) - 1,
                int(config["max_seq_len_target"]) - 1,
                float(statistics["length_ratio_mean"]),
                float(statistics["length_ratio_std"]),
            )
        except OSError as error:
            file = Path(error.filename)
            remedy = (
                f"it links to {file.readlink()}, so copy that file too"
                if file.is_symlink()
                else "give the whole folder of a trained Sockeye model"
            )
            raise NegprobeError(f"the model {name!r} has no {file.name}; {remedy}") from error
        except (ValueError, KeyError, TypeError, yaml.YAMLError) as error:
            raise NegprobeError(
                f"the Sockeye model {name!r} is damaged ({first_line(error)}); restore its files"
            ) from error

    def reaches_limit(self, source_tokens: int, output_tokens: int) -> bool:
        """Whether an output is as long as Sockeye allows, and that is more than the usual."""
        factor = self.length_ratio + _OUTPUT_DEVIATIONS * self.length_deviation
        limit = math.ceil(factor * (source_tokens + 1))
        return output_tokens + 1 >= limit > math.ceil(self.length_ratio * (source_tokens + 1))
