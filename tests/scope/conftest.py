"""Model-written toy corpora, and a tiny encoder with random weights."""

import itertools
import re
import string

import pytest

from negprobe.scope import Negation, Sentence, write_annotations


def _annotated(*copies):
    """One copy of a sentence for each negation: words apart, {cue} and [scope] inside words."""
    words = tuple(re.sub(r"[][{}]", "", copies[0]).split())

    def marks(copy, pattern):
        found = (re.search(pattern, word) for word in copy.split())
        return {at: match[1] for at, match in enumerate(found) if match}

    negations = [Negation(marks(one, r"\{(.+?)\}"), marks(one, r"\[(.+?)\]")) for one in copies]
    tags = tuple("NN" if word[0].isalnum() else word for word in words)
    return Sentence(words, tuple(one for one in negations if one.cue or one.scope), tags)


@pytest.fixture(scope="session")
def annotated():
    return _annotated


@pytest.fixture(scope="session")
def toy():
    """The scope takes in what follows the comma, so only a model that has learnt gets it."""
    return [
        _annotated(f"{start} [{who}] [do] {{not}} [{verb}] , [{when}] .")
        for start, who, verb, when in itertools.product(
            ["well ,", "so now"], ["we", "you"], ["sing", "swim"], ["today", "here"]
        )
    ]


@pytest.fixture(scope="session")
def toy_file(toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.txt"
    write_annotations(path, toy)
    return path


@pytest.fixture
def learner_folder(tmp_path):
    """Four parallel files in the learner corpus's layout."""
    folder = tmp_path / "learners"
    folder.mkdir()
    for (language, who), (version, more) in itertools.product(
        [("english", "我"), ("japanese", "他")], [("orig", []), ("corr", ["了"])]
    ):
        lines = []
        for number, verb in enumerate("吃喝走跑看听说写买卖"):
            for at, word in enumerate([who, "不", verb, *more, "。"]):
                tag = "PU" if word == "。" else "VV"
                marks = [word, "_"] if at == 1 else ["_", "_" if tag == "PU" else word]
                cells = [number, at, f"{language}_all_{version}", "_", word, tag, None, *marks, "_"]
                lines.append("\t".join(map(str, cells)))
            lines.append("")
        (folder / f"{language}_{version}_conll.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A real BERT whose subwords are letters, and which has room for only 24 of them."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *",.'"]
    pieces += [f"##{letter}" for letter in letters]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 24}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return folder
