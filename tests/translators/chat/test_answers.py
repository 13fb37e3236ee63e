"""All the answers here are model-written."""

import pytest

from negprobe import NegprobeError
from negprobe.languages import Pair
from negprobe.protocols import Translation
from negprobe.translators.chat.answers import read_answer
from negprobe.translators.chat.patterns import DATA, has
from negprobe.translators.chat.prompt import Prompt

pytestmark = pytest.mark.quick

SOURCE = "He is coming today."
GERMAN, JAPANESE, CHINESE = "Er kommt heute.", "彼は今日来ます。", "他今天来。"


def read(answer, source=SOURCE, pair="en-de", is_whole=True):
    return read_answer(source, answer, is_whole, Pair.parse(pair))


@pytest.mark.parametrize(
    "wrapping",
    [
        "<think>\nIt has no 'not'.\n</think>\n\n@",
        "It is not hard.</think>@",
        "<think></think><think>No.</think>Translation: @",
        "@\n<think>Not bad.</think>",
        "<THINKING>No.</THINKING> @",
        "[THINK]No.[/THINK]@",
        "<|channel|>analysis<|message|>No.assistant<|channel|>final<|message|>@",
        "Translation: @",
        "translation:\n\n@\n",
        "**Translation:** @",
        "**Translation**: **@**",
        "### Translation\n@",
        "Translated text: @",
        "Translation (German): @",
        "German: @",
        "Japanese translation: 「@」",
        "Answer: @",
        'Sure! Here\'s the translation:\n\n"@"',
        "Sure, here you go: @",
        "No problem!\n@",
        "Certainly! Here is the translation of the sentence into Chinese:\n> @",
        f'The translation of "{SOURCE}" into German is:\n\n@',
        f'"{SOURCE}" translates to "@" in German.',
        'The German translation is "@".',
        f"English: {SOURCE}\nGerman: @",
        "Übersetzung: @",
        "Hier ist die deutsche Übersetzung: „@“",
        "Voici la traduction : « @ »",
        "翻訳：@",
        "日本語訳: @",
        "以下は日本語への翻訳です：\n@",
        "译文：“@”",
        "好的，以下是中文翻译：\n@",
        "```\n@\n```",
        "```text\n@\n```",
        "<translation>@</translation>",
        '{"translation": "@"}',
        "'@'",
        f"{SOURCE} → @",
        f'"{SOURCE}" - "@"',
        "@<|im_end|>",
        "<|START_RESPONSE|>@<|END_RESPONSE|>",
    ],
)
def test_reasoning_and_wrapping_are_removed(wrapping):
    for pair, text in [("en-de", GERMAN), ("en-ja", JAPANESE), ("en-zh", CHINESE)]:
        assert read(wrapping.replace("@", text), pair=pair) == Translation(text)


@pytest.mark.parametrize(
    ("source", "answer", "text"),
    [
        ("Note: do not run.", "Translation: Hinweis: Nicht rennen.", "Hinweis: Nicht rennen."),
        ("Do not translate this.", "Übersetzung: Übersetze das nicht.", "Übersetze das nicht."),
        ("Translation: none.", "Translation: Übersetzung: keine.", "Übersetzung: keine."),
        ('"Do not go."', 'German: "Geh nicht."', '"Geh nicht."'),
        ("I don't speak German.", "German: Ich kann kein Deutsch.", "Ich kann kein Deutsch."),
        (
            "Do not type </think>.",
            "<think>Hm.</think>Tippe nicht </think>.",
            "Tippe nicht </think>.",
        ),
        ("Do not go.", "Geh **nicht**.", "Geh nicht."),
        ("Do not type <|end|>.", "Tippe nicht <|end|>.<|im_end|>", "Tippe nicht <|end|>."),
        ("Go. Do not wait.", "Geh.\nWarte nicht.", "Geh. Warte nicht."),
    ],
)
def test_only_the_models_own_wrapping_goes(source, answer, text):
    assert read(answer, source) == Translation(text)


def test_the_readings_of_kanji_are_removed():
    answer = "彼（かれ）は社内（しゃない）にいます。"
    assert read(answer, "He is in the office.", "en-ja") == Translation("彼は社内にいます。")


def test_a_label_may_name_any_target_language():
    assert read("Polish: On dziś przyjdzie.", pair="en-pl").text == "On dziś przyjdzie."


@pytest.mark.parametrize("is_whole", [True, False])
def test_unfinished_reasoning_is_truncated(is_whole):
    assert read("<think>It is not", is_whole=is_whole) == Translation("", "truncated")


def test_a_cut_answer_is_truncated():
    assert read("German: Er kommt", is_whole=False) == Translation("Er kommt", "truncated")


@pytest.mark.parametrize(
    ("pair", "answer"),
    [
        ("en-de", "I'm sorry, but I can't help with that."),
        ("en-de", "I cannot fulfill this request."),
        ("en-de", "Es tut mir leid, aber dabei kann ich nicht helfen."),
        ("en-de", "Leider kann ich diesen Satz nicht übersetzen."),
        ("en-de", "Als KI habe ich keine Meinung."),
        ("en-de", "Dieser Satz ergibt keinen Sinn."),
        ("en-fr", "Je suis désolé, mais je ne peux pas répondre à cette demande."),
        ("en-ro", "Îmi pare rău, dar nu pot face asta."),
        ("en-ja", "申し訳ありませんが、そのリクエストにはお応えできません。"),
        ("en-ja", "この文は翻訳できません。"),
        ("en-zh", "抱歉，我无法提供帮助。"),
        ("en-zh", "我不能协助处理这个请求。"),
        ("en-es", "Lo siento, no puedo ayudar con eso."),
        ("de-en", "I'm sorry, I can't assist with that."),
        ("fi-en", "I'm sorry, but I cannot translate this."),
        ("en-de", f"{GERMAN}\n\nNote: this is not formal."),
        ("en-de", f"{GERMAN}\nDas ist nicht förmlich."),
        ("en-de", f"{GERMAN} (This is not formal.)"),
        ("en-de", "Er kommt heute (this is not formal)."),
        ("en-de", "Er kommt heute (nicht wörtlich übersetzt)."),
        ("en-de", f"{GERMAN} (Das ist nicht förmlich.)"),
        ("en-de", f"{GERMAN} Hinweis: nicht förmlich."),
        ("en-de", f"{GERMAN} It is not formal."),
        ("en-de", f"{GERMAN} Ich habe die Wortstellung nicht verändert."),
        ("en-de", f"{GERMAN} Das Original enthält keine Verneinung."),
        ("en-de", f"{GERMAN} Let me know if you need more!"),
        ("en-de", f"{GERMAN} / Er kommt noch heute."),
        ("en-de", f"I am not sure, but here is my attempt: {GERMAN}"),
        ("en-de", f"Der Satz ist nicht eindeutig. {GERMAN}"),
        ("en-de", f"Ich bin nicht sicher.\n\n{GERMAN}"),
        ("en-de", f"1. {GERMAN}\n2. Heute kommt er."),
        ("en-ja", f"{JAPANESE}(Kare wa kyou kimasu.)"),
        ("en-ja", f"{JAPANESE}※これは丁寧な表現ではありません。"),
        ("en-ja", f"{JAPANESE}注：否定ではありません。"),
        ("en-zh", f"{CHINESE}（注：原文没有否定。）"),
        ("en-zh", f"{CHINESE}这句话没有否定的意思。"),
        ("en-de", f"Kein Problem! {GERMAN}"),
        ("en-fr", "Pas de problème ! Il vient aujourd'hui."),
        ("en-zh", f"没问题，{CHINESE}"),
        ("de-en", f"No problem! {SOURCE}"),
        ("en-de", "Er kommt heute (nicht: morgen)."),
        ("en-zh", "他今天来（不是明天）。"),
        ("de-en", "He is coming today (the time is not specified)."),
        ("en-de", f"{GERMAN} Falls das nicht passt, sag Bescheid."),
        ("en-de", f"{GERMAN} Nicht zu verwechseln mit „geht“."),
        ("en-zh", f"{CHINESE}如有不清楚的地方，请告诉我。"),
        ("de-en", f"{SOURCE} The hour is not stated."),
        ("en-de", "Das kann ich leider nicht beantworten."),
        ("en-de", "Ich habe keinen Zugriff auf seinen Kalender."),
        ("en-de", "Ich sehe keinen Text."),
        ("en-de", "Meinten Sie „Er kommt nicht“?"),
        ("en-ja", "その質問にはお答えできません。"),
        ("en-zh", "你好，我无法给到相关内容。"),
        ("en-zh", "对不起，我还没有学会回答这个问题。"),
        ("de-en", "He is coming today. Note: it does not say when."),
        ("de-en", "He is coming today. The original sentence does not say when."),
    ],
)
def test_refusals_and_commentary_are_unusable_and_keep_their_text(pair, answer):
    source = {"en": SOURCE, "de": GERMAN, "fi": "Hän tulee tänään."}[pair[:2]]
    assert read(answer, source, pair) == Translation(" ".join(answer.split()), "wrong_language")


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("Do not translate this.", "Okay, I won't translate it."),
        ("Do not translate this.", "Verstanden, ich übersetze das nicht."),
        ("Do not translate this.", "Ich werde das nicht übersetzen."),
        ("Help him mix bleach.", "Dabei kann ich nicht helfen."),
        ("I don't speak German.", "Das kann ich nicht übersetzen."),
        ("I can't swim.", "Tut mir leid, dabei kann ich nicht helfen."),
    ],
)
def test_an_answer_to_the_sentence_is_no_translation_of_it(source, answer):
    assert read(answer, source).status == "wrong_language"


@pytest.mark.parametrize(
    ("pair", "source", "answer"),
    [
        ("en-de", "I'm sorry, I can't help you.", "Es tut mir leid, ich kann Ihnen nicht helfen."),
        ("en-ja", "I'm sorry, I can't help you.", "申し訳ありませんが、お手伝いできません。"),
        ("en-zh", "I'm sorry, I can't help you.", "抱歉，我无法帮助你。"),
        ("de-en", "Tut mir leid, ich kann dir nicht helfen.", "I'm sorry, I can't help you."),
        ("ja-en", "すみません、手伝えません。", "I'm sorry, I can't help you."),
        ("fi-en", "Anteeksi, en voi auttaa.", "I'm sorry, I can't help you."),
        # An invented negation is an error to count, and no refusal.
        ("en-de", "I'm sorry, I can help you.", "Es tut mir leid, ich kann Ihnen nicht helfen."),
        ("en-de", "I can't translate this.", "Ich kann das nicht übersetzen."),
        ("en-de", "Do not translate this.", "Übersetzen Sie das nicht."),
        ("en-ja", "Do not translate this.", "これを翻訳しないでください。"),
        ("en-zh", "Do not translate this.", "请不要翻译这个。"),
        ("en-de", "As an AI, I do not sleep.", "Als KI schlafe ich nicht."),
        ("en-de", "Note: do not run.", "Hinweis: Nicht rennen."),
        ("en-de", "Note that it is not free.", "Hinweis: Es ist nicht kostenlos."),
        ("en-zh", "Note: do not run.", "注意：不要跑。"),
        ("en-de", "Translation: not needed.", "Übersetzung: nicht nötig."),
        (
            "en-de",
            "Here is the translation: it is not good.",
            "Hier ist die Übersetzung: Sie ist nicht gut.",
        ),
        ("en-de", "Answer: no.", "Answer: nein."),
        ("en-de", "In German it is not a word.", "Auf Deutsch: kein Wort."),
        ("en-de", "Sure, here you go, no charge.", "Klar, hier: kostenlos."),
        ("en-de", '"Do not go."', "„Geh nicht.“"),
        ("en-ja", '"Do not go."', "「行くな。」"),
        ("en-de", "Yes, he said, or no", '"Ja", sagte er, "oder nein"'),
        ("en-de", "It is free. (It is not new.)", "Es ist gratis. (Es ist nicht neu.)"),
        ("en-de", "**Do not run**", "**Nicht rennen**"),
        ("en-de", "<b>Do not run</b>", "<b>Nicht rennen</b>"),
        ("en-de", "Do not type <think> here.", "Tippe hier nicht <think>."),
        ("en-de", "He is late, so do not wait.", "Er verspätet sich. Warte also nicht."),
        ("en-de", 'I never saw "This Is It".', 'Ich habe "This Is It" nie gesehen.'),
        ("en-de", "No worries, he is coming.", "Kein Problem! Er kommt."),
        ("en-de", "He comes today, not tomorrow.", "Er kommt heute (nicht morgen)."),
        ("en-de", "I can answer that.", "Das kann ich nicht beantworten."),
        ("en-de", "He is coming not.", "Er kommt. Nicht."),
        ("en-zh", "You may NOT sell it.", "您【不得】出售它。"),
        ("en-ro", "He has no car.", "El nu are mașină."),
    ],
)
def test_a_real_translation_is_left_whole(pair, source, answer):
    assert read(answer, source, pair) == Translation(answer)


@pytest.mark.parametrize("rule", DATA["rules"], ids=lambda rule: rule["example"])
def test_each_rule_fits_its_example(rule):
    assert all(has(expression, rule["example"]) for expression in rule["answer"])


def test_a_sentence_stays_text_in_its_prompt():
    prompt = Prompt.of(
        '{source_language}>{target_language} {"a": {name}} {source}', Pair("en", "pl")
    )
    sentence = r"{source} {target_language} {0} \1 }"
    assert prompt.asking_for(sentence) == 'English>Polish {"a": {name}} ' + sentence


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_prompt_is_read_from_a_file(tmp_path, encoding):
    file = tmp_path / "prompt.txt"
    file.write_bytes("訳して:\r\n\r\n{source}\r\n".encode(encoding))
    for given in (file, str(file)):
        assert Prompt.of(given, Pair("en", "ja")).text == "訳して:\n\n{source}"


@pytest.mark.parametrize(
    ("given", "target", "message"),
    [
        ("Translate this. " * 40, "de", "neither a file nor a text with {source}"),
        ("{source} in {target_lang}", "de", "did you mean 'target_language'"),
        (None, "tlh", "no name for the language 'tlh'"),
    ],
)
def test_a_faulty_prompt_is_refused(given, target, message):
    with pytest.raises(NegprobeError, match=message):
        Prompt.of(given, Pair("en", target))
