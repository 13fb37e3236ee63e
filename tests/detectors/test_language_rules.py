"""The built-in language files. All sentences are model-written."""

import pytest

from negprobe.analysis.verdicts import Side, verdict_by_counting
from negprobe.checks.outcomes import Negations
from negprobe.languages.descriptions import FOLDER, WITH_RULES
from negprobe.plugins import detectors_by_language, load_detector

LANGUAGES = ["es", "it", "pt", "ru"]
# Each row says the same in English and in the four languages, so all five must count alike.
PARALLEL = """
0 | She swims every day. | Ella nada cada día. | Nuota ogni giorno. | Ela nada todos os dias. | Она плавает каждый день.
0 | No, thanks. | No, gracias. | No, grazie. | Não, obrigado. | Нет, спасибо.
0 | Has he ever lied? | ¿Ha mentido alguna vez? | Ha mai mentito? | Ele já mentiu no passado? | Он когда-нибудь лгал?
0 | It is late, isn't it? | Es tarde, ¿no? | È tardi, no? | É tarde, não é? | Уже поздно, не так ли?
0 | He is not only quick but careful. | No solo es rápido, sino cuidadoso. | Non solo è veloce, ma anche attento. | Não só é rápido como cuidadoso. | Он не только быстр, но и осторожен.
0 | It is stronger than ever. | Es más fuerte que nunca. | È più forte che mai. | É mais forte do que nunca. | Он силён как никогда.
0 | The independent report is incredible. | El informe independiente es increíble. | Il rapporto indipendente è incredibile. | O relatório independente é incrível. | Независимый отчёт невероятен.
0 | They unlocked the wireless device. | Desbloquearon el equipo inalámbrico. | Hanno sbloccato il dispositivo wireless. | Desbloquearam o aparelho. | Они разблокировали беспроводное устройство.
0 | Unfortunately he refused. | Desafortunadamente se negó. | Sfortunatamente ha rifiutato. | Infelizmente recusou. | К сожалению, он отказался.
0 | Write to no@example.org. | Escriba a no@example.org. | Scrivi a non@example.org. | Escreva para nao@example.org. | Пишите на нет@example.org.
1 | Nobody ever said anything. | Nadie dijo nunca nada. | Nessuno ha mai detto niente. | Ninguém nunca disse nada. | Никто никогда ничего не говорил.
1 | I never saw anyone. | No vi nunca a nadie. | Non ho mai visto nessuno. | Nunca vi ninguém. | Я никогда никого не видел.
1 | She has neither time nor money. | No tiene ni tiempo ni dinero. | Non ha né tempo né soldi. | Não tem nem tempo nem dinheiro. | У неё нет ни времени, ни денег.
1 | He left without any help. | Se fue sin ninguna ayuda. | È partito senza nessun aiuto. | Saiu sem nenhuma ajuda. | Он ушёл без никакой помощи.
1 | I don't think anyone will come. | No creo que nadie venga. | Non credo che nessuno venga. | Não acho que ninguém venha. | Не думаю, что кто-то придёт.
1 | I won't go until you come. | No me iré hasta que no vengas. | Non parto finché non arrivi. | Não saio enquanto não chegares. | Я не уйду, пока ты не придёшь.
1 | Nothing happened. | Nada pasó. | Niente è successo. | Nada aconteceu. | Ничего не случилось.
1 | I want nothing. | No quiero nada. | Non voglio nulla. | Não quero nada. | Я ничего не хочу.
1 | DO NOT TOUCH | NO TOCAR | NON TOCCARE | NAO TOCAR | НЕ ТРОГАТЬ
1 | It is illegal. | Es ilegal. | È illegale. | É ilegal. | Это незаконно.
1 | The author is unknown. | El autor es desconocido. | L’autore è sconosciuto. | O autor é desconhecido. | Автор неизвестен.
1 | It is useless. | Es inútil. | È inutile. | É inútil. | Это бесполезно.
1 | He is homeless. | Está sin hogar. | È senzatetto. | É sem-abrigo. | Он бездомный.
2 | It is not impossible. | No es imposible. | Non è impossibile. | Não é impossível. | Это не невозможно.
2 | Nobody knows why he did not come. | Nadie sabe por qué no vino. | Nessuno sa perché non è venuto. | Ninguém sabe porque não veio. | Никто не знает, почему он не пришёл.
2 | I don't know why nobody came. | No sé por qué nadie vino. | Non so perché nessuno sia venuto. | Não sei porque ninguém veio. | Не знаю, почему никто не пришёл.
2 | He did not call, and nobody came. | No llamó y nadie vino. | Non ha chiamato e nessuno è venuto. | Não ligou e ninguém veio. | Он не позвонил, и никто не пришёл.
2 | I did not know that Ana never smokes. | No sabía que Ana nunca fuma. | Non sapevo che Ana non fuma mai. | Não sabia que a Ana nunca fuma. | Я не знал, что Анна никогда не курит.
2 | I never go out without a coat. | Nunca salgo sin abrigo. | Non esco mai senza cappotto. | Nunca saio sem casaco. | Я никогда не выхожу без пальто.
2 | I saw nothing. Nobody came. | No vi nada. Nadie vino. | Non ho visto niente. Nessuno è venuto. | Não vi nada. Ninguém veio. | Я ничего не видел. Никто не пришёл.
2 | I don't know, but I never asked. | No lo sé, pero nunca pregunté. | Non lo so, ma non ho mai chiesto. | Não sei, mas nunca perguntei. | Не знаю, но я ни разу не спрашивал.
"""  # noqa: E501
CASES = [
    (language, text, int(count))
    for count, *texts in (row.split(" | ") for row in PARALLEL.strip().split("\n"))
    for language, text in zip(["en", *LANGUAGES], texts, strict=True)
]


def side(language, text):
    return Side(text, language, load_detector("default", language).detect(text))


def test_a_file_with_rules_is_its_languages_detector_with_no_entry_point():
    assert set(LANGUAGES) <= set(WITH_RULES)
    assert all(detectors_by_language()[language] == ["default"] for language in WITH_RULES)


@pytest.mark.parametrize("language", WITH_RULES)
def test_each_rule_finds_its_example_and_each_key_is_valid(language, tmp_path):
    # A copy is checked as a user's file is, which runs the examples.
    copy = tmp_path / "copy.toml"
    copy.write_bytes((FOLDER / f"{language}.toml").read_bytes())
    assert load_detector(copy, language).rules == load_detector("default", language).rules


@pytest.mark.parametrize("language", ["en", *LANGUAGES])
def test_a_sentence_counts_as_it_does_in_english(language):
    detect = load_detector("default", language).detect
    wanted = {text: count for code, text, count in CASES if code == language}
    assert {text: detect(text).count for text in wanted} == wanted


@pytest.mark.parametrize(
    ("language", "text", "cues"),
    [
        ("es", "  Jama\u0301s  lo  vi, nun\u00adca.", ["Jama\u0301s", "nun\u00adca"]),
        ("es", "JAMAS vino, sin\u00a0 embargo", ["JAMAS", "sin\u00a0 embargo"]),
        ("it", "Ne ho due, senz’acqua.", ["senz’"]),
        ("ru", "Неи\u0306рон ещё нигде не найден", ["нигде", "не"]),
    ],
)
def test_spans_are_in_the_text_as_it_was_written(language, text, cues):
    assert [text[cue.start : cue.end] for cue in side(language, text).detection.cues] == cues


@pytest.mark.parametrize(
    ("english", "language", "translation", "verdict"),
    [
        ("He declined to comment.", "es", "No quiso comentar.", "kept"),
        ("She did not refuse.", "es", "Se negó.", "dropped"),
        ("It is not dangerous.", "es", "Es peligroso.", "dropped"),
        ("It is unlikely.", "pt", "É pouco provável.", "none"),
        ("She did not refuse.", "pt", "Ela recusou.", "dropped"),
        ("The router is wireless.", "it", "Il router è senza fili.", "none"),
        ("She did not refuse.", "it", "Ha rifiutato.", "dropped"),
        ("It was difficult.", "ru", "Было непросто.", "none"),
        ("She did not refuse.", "ru", "Она отказалась.", "dropped"),
        ("It works.", "ru", "Это не работает.", "added"),
    ],
)
def test_wordings_excuse_a_rephrasing_but_no_error(english, language, translation, verdict):
    found = verdict_by_counting(side("en", english), side(language, translation))
    assert found == verdict or {found, verdict} == {"kept", "none"}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "Prohibido fumar."),
        ("it", "Vietato fumare."),
        ("pt", "É proibido fumar."),
        ("ru", "Курение запрещено."),
    ],
)
def test_a_lexical_negative_may_stand_for_a_negation_in_a_check(language, text):
    found = Negations.of(text, side(language, text).detection, language)
    assert (found.overt, found.lexical) == (0, 1)
