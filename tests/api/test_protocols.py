"""The optional parts of the plugin protocols."""

import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.protocols import Cue, Detection, Variant
from negprobe.reporting.html import report_html


class InBatches:
    def __init__(self):
        self.sizes = []

    def detect(self, text):
        raise AssertionError("a detector that works in batches is not asked one text at a time")

    def detect_batch(self, texts):
        self.sizes.append(len(texts))
        return [
            Detection((Cue("唔", 1, 2, "clausal"),), 1) if "唔" in text else Detection((), 0)
            for text in texts
        ]


def cantonese(sentences):
    return ["我唔去" if "not" in text else "我去" for text in sentences]


def test_a_detector_is_given_batches():
    detector = InBatches()
    found = negprobe.detect(["我唔去", "我去"] * 300, lang="zh", detector=detector)
    assert [detection.negated for detection in found] == [True, False] * 300
    assert detector.sizes == [512, 88]
    detector.detect_batch = lambda texts: []
    with pytest.raises(NegprobeError, match="gave 0 detections for 1 texts"):
        negprobe.detect(["我去"], lang="zh", detector=detector)


def test_any_detectors_cues_are_saved_in_the_rows_and_reach_the_report(tmp_path):
    run = negprobe.run(
        ["I do not go."], perturb="remove", pair="en-zh", model=cantonese, detector=InBatches()
    )
    saved = negprobe.load(run.save(tmp_path))
    assert saved.rows[["original_cue_spans", "cue_spans"]].to_numpy().tolist() == [["1-2", ""]]
    assert '["我唔去",[[1,2]]]' in report_html(saved, {})


def test_a_judge_gives_audits_verdicts_and_may_be_unsure():
    class Doubting:
        def judge(self, pairs):
            return ["unsure" if "refuse" in source else "dropped" for source, _ in pairs]

    sources, translations = ["She did not refuse.", "He is not in."], ["她同意了。", "他在。"]
    result = negprobe.audit(sources, translations, pair="en-zh", judge=Doubting())
    assert list(result.lines.verdict) == ["unsure", "dropped"]
    assert list(result.suspects.line) == [2]


def test_a_limit_perturbs_only_the_sentences_that_it_draws():
    class Counting:
        languages, originals, seen = ("en",), "negated", set()

        def perturb(self, sentence, options):
            self.seen.add(sentence)
            yield Variant(sentence, sentence.upper())

    variants = negprobe.perturb([f"Not {n}." for n in range(1000)], perturb=Counting(), limit=5)
    assert Counting.seen == set(variants.original)
    assert variants.attrs["counts"]["skipped"] == {"not_drawn": 995}
