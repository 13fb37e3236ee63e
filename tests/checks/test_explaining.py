"""`check --explain`, on lists and scores that are worked out on paper, and on a real model."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import negprobe
from negprobe import NegprobeError
from negprobe.checks.causes import COLUMNS
from negprobe.checks.explaining import edited
from negprobe.checks.item_judge import ItemJudge, Trial
from negprobe.checks.items import CheckItem
from negprobe.judging.inference import Answer
from negprobe.languages import Pair, descriptions
from negprobe.plugins import load_detector
from negprobe.protocols import Likelihood, ModelInfo, Translation, silent
from negprobe.reporting.check_html import check_report_html

pytestmark = pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")

# Each sentence has its translation, and then the rest of its list.
CASES = {
    "passed": {"I do not sing.": ["我不唱歌。"], "I sing.": ["我唱歌。"]},
    "ignored": {"He is not tall.": ["他很高!", "他不高。"], "He is tall.": ["他很高。"]},
    "outranked": {
        "She never drives.": ["她开车。", "她常开车。", "她从不开车。", "她不开车。"],
        "She often drives.": ["她经常开车。"],
    },
    "absent": {
        "The water is unsafe.": ["水很安全。", "Error 500: Internal Server Error 不"],
        "The water is safe.": ["水是安全的。"],
    },
    "invented": {
        "We are not late.": ["我们没迟到。"],
        "We are late.": ["我们不早。", "我们晚了。"],
    },
    "swapped": {
        "It is not red.": ["它是红的。", "它不是红的。"],
        "It is red.": ["它不红。", "它不是红色。", "它很红。"],
    },
    "half swapped": {"It is not big.": ["它很大。", "它不大。"], "It is big.": ["它不是大的。"]},
    "unusable": {"Do not run.": ["", "别跑。"], "Run now.": ["", "快跑。"]},
}
LISTS = {source: found for case in CASES.values() for source, found in case.items()}
ITEMS = pd.DataFrame(map(list, CASES.values()), columns=["negative", "affirmative"])


class Plain:
    info = ModelInfo("paper", deterministic=True)

    def __init__(self, lists=LISTS):
        self.lists, self.asked = lists, []

    def translate(self, sentences):
        self.asked += sentences
        return [Translation(self.lists[sentence][0]) for sentence in sentences]


class Listing(Plain):
    def n_best(self, sentences, count):
        return [
            [Translation(text, score=1 + place / 4) for place, text in enumerate(self.lists[one])]
            for one in sentences
        ]


class Scorer(Plain):
    """Each place further down a list is a twentieth as likely, and other texts are unlikely."""

    def score(self, sources, targets):
        places = [
            self.lists[source].index(target) if target in self.lists[source] else 9
            for source, target in zip(sources, targets, strict=True)
        ]
        return [Likelihood(-1 - place * math.log(20), 2) for place in places]


def check(model, items=ITEMS, **more):
    return negprobe.check(items, **{"pair": "en-zh", "judge": "rules", **more}, model=model)


def causes(result, *columns):
    rows = result.rows[list(columns)].astype(object)
    return dict(zip(CASES, map(tuple, rows.where(rows.notna(), None).to_numpy()), strict=True))


@pytest.fixture(scope="module")
def explained():
    return check(Listing(), explain=True)


def test_each_failure_has_its_cause_with_the_best_right_candidate(explained):
    assert causes(explained, "outcome", "cause", "rank", "margin", "candidate") == {
        "passed": ("passed", "", None, None, ""),
        "ignored": ("dropped", "ignored", 2, 0.25, "他不高。"),
        "outranked": ("dropped", "outranked", 3, 0.5, "她从不开车。"),
        "absent": ("dropped", "absent", None, None, ""),
        "invented": ("invented", "outranked", 2, 0.25, "我们晚了。"),
        "swapped": ("dropped", "outranked", 2, 0.25, "它不是红的。"),
        "half swapped": ("dropped", "absent", None, None, ""),
        "unusable": ("unusable", "outranked", 2, None, "别跑。"),
    }
    shares = {cause: (rate.rate, rate.n) for cause, rate in explained.causes.items()}
    assert shares == {"ignored": (1 / 7, 7), "outranked": (4 / 7, 7), "absent": (2 / 7, 7)}
    cues = explained.cues[["cue", "n", "failed", "absent"]].to_numpy().tolist()
    assert cues == [["not", 6, 5, 1], ["never", 1, 1, 0], ["un-", 1, 1, 1]]


def test_the_advice_counts_only_the_failures_that_speak_for_it(explained):
    advice = {one.remedy.split()[0]: one for one in explained.advice}
    assert {word: one.items for word, one in advice.items()} == {
        "Fine-tune": 4,
        "Train": 2,
        "Look": 1,
    }
    assert advice["Fine-tune"].commands[0].startswith("negprobe augment --pair en-zh")


def test_with_scores_alone_the_candidates_are_edits_of_the_translations():
    lists = LISTS | {
        "He is not tall.": ["他很高。", "他很不高。"],
        "She never drives.": ["她开车。", "她不开车。"],
        "We are late.": ["我们不早。", "我们晚了。", "我们早。"],
    }
    result = check(Scorer(lists), explain=True)
    found = causes(result, "cause", "rank", "margin", "candidate")
    step = math.log(20) / 2
    assert found["ignored"] == ("ignored", None, pytest.approx(step), "他很不高。")
    assert found["outranked"] == ("outranked", None, pytest.approx(step), "她不开车。")
    # The model's second choice is right, and no edit finds it.
    assert found["invented"] == ("unexplained", None, pytest.approx(2 * step), "我们早。")
    assert found["unusable"] == ("unexplained", None, None, "")
    assert list(result.causes) == ["ignored", "outranked", "unexplained"]
    assert not any(advice.remedy.startswith("Train on more") for advice in result.advice)


def test_a_candidate_that_the_check_found_to_be_a_stock_answer_is_not_right():
    others = ["Dogs bark.", "Rain fell.", "We won.", "Call me.", "Tea helps.", "Birds fly."]
    sides = [[f"No, {text}", text] for text in others]
    lists = {text: ["我不知道。"] for pair in sides for text in pair}
    lists |= {"She never drives.": ["她开车。", "我不知道。"], "She drives.": ["她会开车。"]}
    items = pd.DataFrame([["She never drives.", "She drives."], *sides], columns=ITEMS.columns)
    rows = check(Listing(lists), items, explain=True).rows
    assert rows.outcome.tolist() == ["dropped", *["unusable"] * 6]
    assert rows.cause[0] == "absent"


@pytest.mark.parametrize(
    ("language", "affirmative", "negative"),
    [
        ("en", "It is open.", "It is not open."),
        ("de", "Er kommt.", "Er kommt nicht."),
        ("fr", "Il est là.", "Il n'est pas là."),
        ("es", "Él viene.", "Él no viene."),
        ("it", "Lui viene.", "Lui non viene."),
        ("pt", "Ele vem.", "Ele não vem."),
        ("ro", "El vine.", "El nu vine."),
        ("ru", "Он придёт.", "Он не придёт."),
        ("ja", "魚を食べる。", "魚を食べない。"),
    ],
)
def test_the_edits_put_a_negation_in_and_take_it_out(language, affirmative, negative):
    for text, wanted in [(affirmative, negative), (negative, affirmative)]:
        assert wanted in edited(text, language)


def test_a_translator_with_neither_is_refused_before_it_translates():
    with pytest.raises(NegprobeError, match="neither n-best lists nor scores"):
        check(model := Plain(), explain=True)
    assert not model.asked


def test_a_wrong_number_of_lists_is_refused():
    model = Listing()
    model.n_best = lambda sentences, count: []
    with pytest.raises(NegprobeError, match="gave 0 n-best lists"):
        check(model, explain=True)


def test_a_check_with_no_failure_has_no_cause_and_still_saves(tmp_path):
    result = check(Listing(), ITEMS[:1], explain=True)
    assert result.causes == {} and result.advice == []
    assert negprobe.load(result.save(tmp_path / "saved")).rows.equals(result.rows)


class Reader:
    """This stands for the inference model. It finds only these two translations to be right."""

    def __init__(self):
        self.read = set()

    def ask(self, questions, task, progress):
        right = {("他不高。", "He is not tall."), ("他很高。", "He is tall.")}
        self.read |= {question[0] for question in questions}
        return {
            one: Answer(1.0, 0.0) if tuple(one) in right else Answer(0.0, 1.0) for one in questions
        }


def test_the_model_judge_reads_only_what_counting_cannot_decide():
    item = CheckItem(1, "He is not tall.", "He is tall.", ("not",))
    texts = [("他不矮。", False), ("不是他高。", True), ("他不高。", True), ("他真高。", True)]
    trials = [Trial(item, text, "他很高。", needs_reading) for text, needs_reading in texts]
    pair, reader = Pair("en", "zh"), Reader()
    judge = ItemJudge(load_detector("default", "zh"), reader, pair, silent)
    assert judge.passes(trials) == [True, False, True, False]
    assert reader.read == {"不是他高。", "他不高。", "他很高。"}
    assert ItemJudge(None, reader, pair, silent).passes(trials) == [False, False, True, False]


def test_the_report_shows_rulings_and_calls_no_uncounted_translation_affirmative(explained):
    rows = explained.rows.assign(ruling=["rephrased", "misplaced", *[""] * 6])
    judged = replace(explained, rows=rows)
    assert "cleared 1 item that counting cues had failed, and failed 1 that" in repr(judged)
    page = check_report_html(judged, b"")
    assert "passed, as the judge found the negation rephrased" in page
    assert "negation misplaced" in page
    uncounted = rows.assign(negative_cue_count=pd.NA, affirmative_cue_count=pd.NA)
    alone = replace(judged, rows=uncounted, settings={**judged.settings, "detector": None})
    assert "The judge alone read" in repr(alone)
    assert '"affirmative"' in page and '"affirmative"' not in check_report_html(alone, b"")


@pytest.fixture
def corpus(tmp_path):
    """Of 10 pairs with "never", 6 have no negation in Chinese. The 10 with "not" all have one."""
    pairs = [
        (f"Bus {n} never stops.", f"{n}路车{'从不' if n < 4 else '常'}停。") for n in range(10)
    ]
    pairs += [(f"Room {n} is not open.", f"{n}号房间不开。") for n in range(10)]
    file = tmp_path / "corpus.tsv"
    file.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return file


def test_the_corpus_stands_beside_the_failures_however_it_is_given(corpus, tmp_path):
    lists, sides = dict(LISTS), []
    for n in range(5):
        sides.append([f"Train {n} never stops.", f"Train {n} stops."])
        lists |= dict.fromkeys(sides[-1], (f"{n}号火车会停。",))
    items = pd.concat([ITEMS, pd.DataFrame(sides, columns=ITEMS.columns)])
    audit = negprobe.audit(table=corpus, pair="en-zh", judge="rules")
    backwards = negprobe.audit(table=corpus, pair="zh-en", judge="rules")
    for given in [corpus, audit, str(audit.save(tmp_path / "audit")), backwards]:
        result = check(Listing(lists), items, corpus=given)
        cues = result.cues.set_index("cue")
        assert cues.corpus_n.to_dict() == {"never": 10, "not": 10, "un-": 0}
        assert list(cues.corpus_rate.dropna()) == [0.6, 0]
    [advice] = [one for one in result.advice if "--filtered" in "".join(one.commands)]
    assert advice.evidence.startswith("“never” is dropped in 6 of 6 items, and 60% of its pairs")
    assert "NaN" not in json.dumps(result.as_dict())


@pytest.mark.parametrize("code", ["es", "nl"])
def test_a_corpus_is_read_with_the_checks_language_file_and_changes_no_outcome(tmp_path, code):
    (file := tmp_path / "own.toml").write_text(
        f"language = '{code}'\nlexical_negatives = 'kaput'\n"
        "[[rule]]\ncues = 'nunca'\nexample = '[Nunca] viene.'\n"
    )
    (corpus := tmp_path / "corpus.tsv").write_text(f"en\t{code}\nHe does not come.\tNo viene.\n")
    lists = {"It does not work.": ["Está kaput."], "It works.": ["Funciona."]}
    items = pd.DataFrame([list(lists)], columns=["negative", "affirmative"])
    try:
        result = check(Listing(lists), items, pair=f"en-{code}", detector=file, corpus=corpus)
    finally:
        descriptions.use(descriptions.built_in(code))
    assert result.rows.outcome.item() == "passed"
    assert result.cues.corpus_rate.item() == 1


def test_an_unfit_corpus_is_refused_before_any_translation(corpus, tmp_path):
    german = negprobe.audit(["It is not red."], ["Es ist rot."], pair="en-de", judge="rules")
    old = german.save(tmp_path / "old")
    (old / "audit.json").write_text('{"settings": {"pair": "en-zh"}, "rates": []}')
    unfit = {
        "an audit of en-de": german,
        "holds no audit": tmp_path,
        "no table of cues": old,
        "--corpus: can't read": tmp_path / "lost.tsv",
    }
    for message, given in unfit.items():
        with pytest.raises(NegprobeError, match=message):
            check(model := Listing(), corpus=given)
        assert not model.asked


def test_a_real_model_is_explained_without_changing_what_is_checked(cli, corpus):
    options = {"pair": "en-zh", "model": "builtin", "beam": 1, "limit": 32, "judge": "rules"}
    flags = " ".join(f"--{name} {value}" for name, value in options.items())
    outcome = cli(f"check {flags} --no-cache --explain --json --out saved --corpus", corpus)
    saved, plain = negprobe.load("saved"), negprobe.check(**options)
    assert saved.rows.drop(columns=list(COLUMNS)).equals(plain.rows)
    assert saved.signature == plain.signature
    assert json.loads(outcome.out) == json.loads(json.dumps(saved.as_dict()))
    assert sum(rate.rate for rate in saved.causes.values()) == pytest.approx(1)
    assert all(
        "What to try" in Path("saved", name).read_text("utf-8")
        for name in ["report.html", "summary.md"]
    )
    assert "corpus pairs" in repr(saved) and "Why items fail" in saved._repr_html_()
    assert plain.causes == {} and "Why items fail" not in repr(plain)

    outranked = saved.rows[saved.rows.cause == "outranked"].to_dict("records")
    assert any(row["rank"] > 1 for row in outranked)
    answers = {
        row[side]: [row[f"{side}_translation"]]
        for row in saved.rows.to_dict("records")
        for side in ["negative", "affirmative"]
    }
    answers |= {row[row["faulty_side"]]: [row["candidate"]] for row in outranked}
    mended = check(Plain(answers), None, limit=32)
    assert len(mended.failures) <= len(saved.failures) - len(outranked) / 2
