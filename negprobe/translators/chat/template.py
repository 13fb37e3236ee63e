"""From a sentence to the tokens that a local model gets, and from its tokens back to text."""

import json
import re
from datetime import date
from itertools import takewhile
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

from negprobe.errors import NegprobeError, first_line
from negprobe.files import text_hash
from negprobe.protocols import ModelSpec
from negprobe.translators.chat.prompt import Prompt
from negprobe.translators.chat.reasoning import is_marker, open_marker
from negprobe.translators.huggingface.decoding import Ids
from negprobe.translators.huggingface.transformers import quiet_transformers

# Llama 3.2's template and others write today's date, which would change the answers each day.
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_FIXED_DAY = date(2025, 1, 1)
_TOKENIZER_FILES = ["tokenizer.json", "*.model", "vocab.json"]
_REPLY = "Reply"


class Template:
    """A model's tokenizer and chat template. Without a template, the model continues the prompt."""

    def __init__(self, spec: ModelSpec, prompt: Prompt) -> None:
        self.prompt = prompt
        self.tokenizer = _load_tokenizer(spec)
        self.is_chat = bool(self.tokenizer.chat_template)
        if not self.is_chat and prompt.is_default:
            raise NegprobeError(
                f"the model {spec.name!r} has no chat template; give its instruction-tuned "
                "version, or a --prompt that it can continue with one line"
            )
        try:
            self._jinja = _undated(self.tokenizer.get_chat_template()) if self.is_chat else ""
            framed = self._apply([prompt.text], tokenize=False) if self.is_chat else prompt.text
            first, second = self.prompt_ids("A"), self.prompt_ids("7")
        except Exception as error:  # a template raises whatever its author chose
            raise NegprobeError(
                f"the chat template of {spec.name!r} fails on a plain message "
                f"({first_line(error)}); give a model whose template takes one"
            ) from error
        if first == second:
            raise NegprobeError(
                f"the chat template of {spec.name!r} leaves the message out; mend the template"
            )
        self.hash = text_hash(repr([self._jinja, framed]))
        shared = takewhile(lambda tokens: tokens[0] == tokens[1], zip(first, second, strict=False))
        self.shared_start = [token for token, _ in shared][:-1]
        """The tokens before the sentence, less the last, which may merge with the sentence."""
        self.end_tokens = [
            *dict.fromkeys([*self._end_of_turn(), *self._declared_ends(spec.folder)])
        ]
        if not self.end_tokens:
            raise NegprobeError(f"the model {spec.name!r} has no end token; set its eos_token")
        self.opening = open_marker(framed)
        """The start of a reasoning block, if the template has written it for the model."""
        added = self.tokenizer.added_tokens_decoder.items()
        self._hidden = {n for n, token in added if token.special and not is_marker(token.content)}

    def prompt_ids(self, sentence: str) -> Ids:
        """Tokenise the whole prompt. A control token in the sentence is spelt out as text."""
        message = self.prompt.asking_for(sentence)
        if not self.is_chat:
            return list(self.tokenizer.encode(message, split_special_tokens=True, verbose=False))
        options = {"sanitize_control_tokens": True, "tokenizer_kwargs": {"verbose": False}}
        return list(self._apply([message], return_dict=False, **options))

    def text_ids(self, text: str) -> Ids:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self.tokenizer.encode(text, **options))

    def answer(self, output: Ids) -> tuple[str, bool]:
        """Give the text of a model's output, and whether the model came to its end."""
        ids = list(takewhile(lambda token: token not in self.end_tokens, output))
        shown = [token for token in ids if token not in self._hidden]
        text = self.tokenizer.decode(shown, clean_up_tokenization_spaces=False)
        if not self.is_chat and "\n" in text.lstrip():
            return text.lstrip().partition("\n")[0], True
        return self.opening + text, len(ids) < len(output)

    def _apply(self, turns: list[str], **options: object) -> Any:
        roles = zip(["user", "assistant"], turns, strict=False)
        return self.tokenizer.apply_chat_template(
            [{"role": role, "content": content} for role, content in roles],
            chat_template=self._jinja,
            add_generation_prompt=len(turns) == 1,
            enable_thinking=False,
            **options,
        )

    def _end_of_turn(self) -> Ids:
        """Find the token that closes a reply, which many checkpoints forget to list as an end."""
        if not self.is_chat:
            return []
        after = self._apply(["Ask", _REPLY], tokenize=False).rpartition(_REPLY)[2].lstrip()
        added = self.tokenizer.added_tokens_decoder.items()
        return [n for n, token in added if token.special and after.startswith(token.content)]

    def _declared_ends(self, folder: Path) -> Ids:
        files = [folder / "generation_config.json", folder / "config.json"]
        values = [
            json.loads(file.read_bytes()).get("eos_token_id") for file in files if file.exists()
        ]
        lists = (v if isinstance(v, list) else [v] for v in [self.tokenizer.eos_token_id, *values])
        known = range(len(self.tokenizer))
        return [token for tokens in lists for token in tokens if token in known]


def _undated(jinja: str) -> str:
    return _TODAY.sub(lambda call: repr(_FIXED_DAY.strftime(call[2])), jinja)


def _load_tokenizer(spec: ModelSpec) -> Any:
    # Without its files, transformers makes a tokenizer that knows no word.
    if not any(file for pattern in _TOKENIZER_FILES for file in spec.folder.glob(pattern)):
        raise NegprobeError(
            f"the model {spec.name!r} has no tokenizer.json; "
            "copy its tokenizer's files and its chat template into its folder"
        )
    try:
        with quiet_transformers():
            return AutoTokenizer.from_pretrained(spec.folder, trust_remote_code=False)
    except Exception as error:  # each file's parser has exceptions of its own
        raise NegprobeError(
            f"the tokenizer of {spec.name!r} can't be loaded ({first_line(error)}); "
            "download or export it again"
        ) from error
