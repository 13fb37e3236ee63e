import json
import math
from pathlib import Path

import pytest
import sacrebleu
import torch
from transformers import MarianMTModel, MarianTokenizer

import negprobe
from negprobe import NegprobeError, NegprobeWarning
from negprobe.translators.catalogue import builtin_models

SOURCES = ["I am not a student.", "She does not like music at all.", "This is my book."]
REFERENCES = ["私は学生ではありません。", "彼女は音楽が全然好きではない。", "これは私の本です。"]


def test_scores_equal_sacrebleu_and_transformers_called_directly():
    result = negprobe.evaluate(SOURCES, REFERENCES, pair="en-ja", model="builtin")
    texts = [one.text for one in negprobe.translate(SOURCES, pair="en-ja", model="builtin")]
    assert result.bleu == sacrebleu.corpus_bleu(texts, [REFERENCES], tokenize="ja-mecab").score
    assert result.chrf == sacrebleu.corpus_chrf(texts, [REFERENCES]).score
    assert "tok:ja-mecab" in result.bleu_signature

    folder = builtin_models()["en-ja"]
    tokenizer = MarianTokenizer.from_pretrained(folder)
    model = MarianMTModel.from_pretrained(folder, dtype=torch.float32)
    model.final_logits_bias[0, tokenizer.pad_token_id] = -1e4
    batch = tokenizer(SOURCES, text_target=REFERENCES, padding=True, return_tensors="pt")
    batch.labels[batch.labels == tokenizer.pad_token_id] = -100
    assert result.perplexity == pytest.approx(math.exp(model(**batch).loss.item()), rel=1e-4)


def test_a_table_and_two_files_give_one_result_and_a_command_no_perplexity(cli):
    Path("a.en").write_text("One two three four.\nNot five.\n")
    Path("a.de").write_text("One two three four.\nNot five.\n")
    Path("a.tsv").write_text("One two three four.\tOne two three four.\nNot five.\tNot five.\n")
    command = "evaluate --pair en-de --command cat"
    table = json.loads(cli(f"{command} --input a.tsv --json").out)
    assert table == json.loads(cli(f"{command} --source a.en --reference a.de --json").out)
    assert (round(table["bleu"]), table["chrf"], table["perplexity"]) == (100, 100, None)
    drawn = cli(f"{command} --input a.tsv --limit 1 --tokenize char").out
    assert "tok:char" in drawn
    assert "1 translations: 1 wrong_language" in drawn


def test_a_pair_that_is_too_long_is_counted_and_not_scored():
    with pytest.warns(NegprobeWarning) as caught:
        result = negprobe.evaluate(
            [SOURCES[0], "dog " * 600], REFERENCES[:2], pair="en-ja", model="builtin"
        )
    assert "count as empty" in str(caught[-1].message)
    assert (result.lines, result.perplexity_lines) == (2, 1)
    assert result.statuses == {"ok": 1, "too_long": 1}


def test_text_that_is_missing_or_uneven_is_refused():
    with pytest.raises(NegprobeError, match="has 2 lines but"):
        negprobe.evaluate(SOURCES, REFERENCES[:2], pair="en-ja", model="builtin")
    with pytest.raises(NegprobeError, match="no text to score"):
        negprobe.evaluate(pair="en-ja", model="builtin")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": SOURCES, "reference": REFERENCES, "table": "a.tsv"}, "holds both sides"),
        ({"source": SOURCES, "table": "a.tsv"}, "holds both sides"),
        ({"reference": Path("a.ja"), "table": "a.tsv"}, "holds both sides"),
        ({"source": SOURCES}, "go together"),
        ({"source": SOURCES, "reference": REFERENCES, "columns": "2,1"}, "--columns"),
        ({"source": SOURCES, "reference": REFERENCES, "encoding": "cp932"}, "--encoding"),
        ({"table": "wmt22", "encoding": "cp932"}, "--encoding"),
    ],
)
def test_an_argument_that_would_be_ignored_is_refused(arguments, message):
    with pytest.raises(NegprobeError, match=message):
        negprobe.evaluate(pair="en-ja", model="builtin", **arguments)
