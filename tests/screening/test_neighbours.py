"""Other languages of the target's script. The sentences are model-written."""

import random

import pytest

import negprobe
from negprobe.languages import Pair, descriptions
from negprobe.screening import Screen
from negprobe.screening.language_scores import IDENTIFIED, identifier
from negprobe.screening.neighbours import _shares
from negprobe.screening.text import usual_script

# The first line is long, and the others are short.
LINES = {
    "en": "We could not find a seat on the train, and so we stayed at the station."
    "|I do not know.|She never drives.|Nobody answered the phone.|This water is not safe."
    "|Do not open the window.|He has paid already.|Why are you here?",
    "nl": "We konden geen zitplaats in de trein vinden, dus bleven we op het station."
    "|Ik weet het niet.|Zij rijdt nooit.|Niemand nam de telefoon op.|Dit water is niet veilig."
    "|Doe het raam niet open.|Hij heeft al betaald.|Waarom ben je hier?",
    "de": "Wir konnten im Zug keinen Sitzplatz finden und sind deshalb am Bahnhof geblieben."
    "|Ich weiß es nicht.|Sie fährt nie.|Niemand ging ans Telefon.|Dieses Wasser ist nicht sicher."
    "|Öffne das Fenster nicht.|Er hat schon bezahlt.|Warum bist du hier?",
    "uk": "Ми не змогли знайти місце у потязі, тому залишилися на вокзалі."
    "|Я не знаю.|Вона ніколи не водить.|Ніхто не відповів на дзвінок.|Ця вода небезпечна."
    "|Не відчиняйте вікно.|Він уже заплатив.|Чому ти тут?",
    "ru": "Мы не смогли найти место в поезде, поэтому остались на вокзале."
    "|Я не знаю.|Она никогда не водит.|Никто не ответил на звонок.|Эта вода небезопасна."
    "|Не открывайте окно.|Он уже заплатил.|Почему ты здесь?",
    "cs": "Nemohli jsme ve vlaku najít místo, a tak jsme zůstali na nádraží."
    "|Já to nevím.|Ona nikdy neřídí.|Nikdo nezvedl telefon.|Tato voda není bezpečná."
    "|Neotvírejte okno.|Už zaplatil.|Proč jsi tady?",
    "sk": "Nemohli sme vo vlaku nájsť miesto, a tak sme zostali na stanici."
    "|Ja to neviem.|Ona nikdy nešoféruje.|Nikto nezdvihol telefón.|Táto voda nie je bezpečná."
    "|Neotvárajte okno.|Už zaplatil.|Prečo si tu?",
    "nb": "Vi fant ikke noe sete på toget, så vi ble igjen på stasjonen."
    "|Jeg vet ikke.|Hun kjører aldri.|Ingen tok telefonen.|Dette vannet er ikke trygt."
    "|Ikke åpne vinduet.|Han har allerede betalt.|Hvorfor er du her?",
    "da": "Vi kunne ikke finde nogen siddeplads i toget, så vi blev tilbage på stationen."
    "|Jeg ved det ikke.|Hun kører aldrig.|Ingen tog telefonen.|Dette vand er ikke sikkert."
    "|Åbn ikke vinduet.|Han har allerede betalt.|Hvorfor er du her?",
    "hi": "हमें ट्रेन में सीट नहीं मिली, इसलिए हम स्टेशन पर ही रहे।"
    "|मुझे नहीं पता।|वह कभी गाड़ी नहीं चलाती।|किसी ने फ़ोन नहीं उठाया।|यह पानी सुरक्षित नहीं है।"
    "|खिड़की मत खोलो।|वह पैसे दे चुका है।|तुम यहाँ क्यों हो?",
    "mr": "आम्हाला गाडीत जागा मिळाली नाही, म्हणून आम्ही स्थानकावरच थांबलो."
    "|मला माहीत नाही.|ती कधीच गाडी चालवत नाही.|कोणीही फोन उचलला नाही.|हे पाणी सुरक्षित नाही."
    "|खिडकी उघडू नका.|त्याने आधीच पैसे दिले आहेत.|तू इथे का आहेस?",
    "es": "No pudimos encontrar un asiento en el tren, así que nos quedamos en la estación."
    "|No lo sé.|Ella nunca conduce.|Nadie contestó el teléfono.|Esta agua no es segura."
    "|No abras la ventana.|Él ya ha pagado.|¿Por qué estás aquí?",
    "ca": "No vam poder trobar cap seient al tren, així que ens vam quedar a l'estació."
    "|No ho sé.|Ella no condueix mai.|Ningú no va agafar el telèfon.|Aquesta aigua no és segura."
    "|No obris la finestra.|Ell ja ha pagat.|Per què ets aquí?",
}
TEXTS = {code: text.split("|") for code, text in LINES.items()}
SOURCES = TEXTS["en"]
SHORT_SPANISH = [
    *TEXTS["es"][1:],
    *["No es verdad.", "Ella no come carne.", "No importa.", "No somos amigos.", "No está aquí."],
]
PORTUGUESE = [
    f"{who} {what}."
    for what in [
        "não conseguiu encontrar um lugar no comboio e ficou na estação",
        "disse ontem que as eleições não serão adiadas",
        "ainda não respondeu às perguntas dos jornalistas",
        "anunciou uma redução dos impostos até ao fim do ano",
        "também não quis comentar a decisão do tribunal",
    ]
    for who in ["O governo", "A mulher", "O chefe", "Um homem", "A mãe", "O juiz", "Ele", "Ela"]
]


def unrelated(count, words=4):
    """Make up sources that share no word."""
    draw = random.Random(0)
    return [
        " ".join("".join(draw.choices("bcdfghklmnprstaeiou", k=7)) for _ in range(words))
        for _ in range(count)
    ]


def marks(target, texts, sources=SOURCES, screen=None):
    statuses = (screen or Screen(Pair("en", target))).statuses(
        list(zip(sources, texts, strict=False))
    )
    return [status == "wrong_language" for status in statuses]


@pytest.mark.parametrize("target", [code for code in TEXTS if code != "en"])
def test_right_lines_are_not_marked_together_or_alone(target):
    assert not any(marks(target, TEXTS[target]))
    assert not any(marks(target, [text.upper() for text in TEXTS[target]]))
    for source, text in zip(SOURCES, TEXTS[target], strict=True):
        assert marks(target, [text], [source]) == [False]


@pytest.mark.parametrize(
    "confusion", ["nl de", "uk ru", "cs sk", "hi mr", "ca es", "es ca", "pl cs", "tr de"]
)
def test_a_file_in_another_language_is_marked_down_to_its_short_lines(confusion):
    target, written = confusion.split()
    # Eight lines are too few to outweigh those that look like the target, such as "Už zaplatil."
    assert marks(target, TEXTS[written]).count(False) <= 2


def test_one_line_is_marked_only_if_it_shows_its_language():
    assert marks("uk", [TEXTS["ru"][0], *TEXTS["uk"][1:]]) == [True, *[False] * 7]
    assert marks("cs", ["Ja to neviem."]) == [False]


def test_a_mixed_file_keeps_its_right_lines_in_any_order():
    texts = [*TEXTS["ru"][:1], *TEXTS["uk"][1:2], *TEXTS["ru"][2:5], *TEXTS["uk"][5:]]
    expected = [True, False, True, True, True, False, False, False]
    assert marks("uk", texts) == expected
    assert marks("uk", texts[::-1], SOURCES[::-1]) == expected[::-1]


def test_a_language_that_an_earlier_part_showed_is_looked_for_in_a_later_one():
    screen, later = Screen(Pair("en", "cs")), (["Ja to neviem."], ["I do not know."])
    assert marks("cs", *later, screen) == [False]
    marks("cs", TEXTS["sk"], screen=screen)
    assert marks("cs", *later, screen) == [True]
    assert not any(marks("cs", TEXTS["cs"], screen=screen))


def spanish_marks(others, screen=None):
    """Screen right Spanish lines beside these, and list the Spanish ones that are marked."""
    sources = unrelated(len(SHORT_SPANISH) + len(others))
    found = marks("es", [*SHORT_SPANISH, *others], sources, screen)
    return [text for text, is_marked in zip(SHORT_SPANISH, found, strict=False) if is_marked]


def test_a_later_part_is_not_marked_for_the_language_of_an_earlier_one():
    screen = Screen(Pair("en", "es"))
    assert all(marks("es", PORTUGUESE, unrelated(len(PORTUGUESE)), screen))
    assert spanish_marks([], screen) == []


@pytest.mark.parametrize("count", [3, 10, 40])
def test_long_foreign_lines_do_not_mark_short_right_ones(count):
    assert spanish_marks(PORTUGUESE[:count]) == []


def test_a_file_that_another_rule_mostly_marks_is_found_with_its_short_lines():
    short = ["Nunca.", "Ela come carne.", "Está aqui."]
    assert marks("es", short) == [False] * 3
    assert all(marks("es", [*PORTUGUESE, *short], unrelated(len(PORTUGUESE) + 3)))


@pytest.mark.parametrize(
    "message",
    ["Sorry, I can't help with that request.", "Sorry, I can't help with {}.", "Error: no {} here"],
)
def test_unusable_lines_teach_no_language(message):
    right = [*TEXTS["nl"], "Stop.", "Sorry.", "Open link.", "Help!"]
    wrong = [message.format(word) for word in unrelated(40, words=1)]
    found = marks("nl", [*right, *wrong], unrelated(len(right) + 40))
    assert found == [False] * len(right) + [True] * 40


def test_the_varieties_of_a_language_have_one_share():
    croatian, bosnian = {"hr": 40.0, "bs": 20.0}, {"hr": 20.0, "bs": 40.0}
    sample = {frozenset("a"): croatian, frozenset("b"): bosnian}
    assert _shares(sample, {"hr", "bs"}) == pytest.approx({"hr": 1, "bs": 1})


def test_one_translation_of_several_sentences_is_one_piece_of_evidence():
    texts = [*[TEXTS["sk"][0]] * 5, "Ja to neviem."]
    assert marks("cs", texts) == [*[True] * 5, False]


SECOND_SCRIPTS = {
    "bs": ["Нисмо могли наћи мјесто у возу, па смо остали на станици."],
    "gom": [
        "To khoim ravta tem mhaka khobor na.",
        "Amkam ganddient zago mellunk na, dekhun ami stesanar ravle.",
        "Hanv tuka kednach visorchona.",
    ],
    "ku": ["ئەز نزانم ئەو ل کیڤە دژیت."],
    "mn": ["ᠲᠡᠷᠡ ᠬᠠᠮᠢᠭ᠎ᠠ ᠠᠮᠢᠳᠤᠷᠠᠳᠠᠭ ᠢ ᠪᠢ ᠮᠡᠳᠡᠬᠦ ᠦᠭᠡᠢ"],
    "sr": ["Нисмо могли да нађемо место у возу, па смо остали на станици."],
    "uz": ["Биз поездда жой топа олмадик, шунинг учун бекатда қолдик."],
}


def test_a_target_is_not_marked_in_its_second_script():
    several = {code for code in identifier().labels if " " in usual_script(code)}
    assert several - {"ja"} == set(SECOND_SCRIPTS)
    for target, texts in SECOND_SCRIPTS.items():
        assert not any(marks(target, texts)), target


def test_a_target_with_an_unlearnt_script_is_still_told_from_other_languages():
    assert marks("gom", ["Sorry, I can't help with that request."]) == [True]
    assert marks("gom", TEXTS["hi"][:1]) == [True]


def test_the_variants_of_one_sentence_are_one_piece_of_evidence():
    words = SOURCES[0].split()
    sources = [" ".join(random.Random(n).sample(words, len(words))) for n in range(30)]
    texts = [TEXTS["sk"][0]] * 30
    assert marks("cs", [*texts, "Už zaplatil."], [*sources, SOURCES[6]])[-2:] == [True, False]


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("bs", "Nismo uspjeli pronaći mjesto u vlaku pa smo tisuću sati ostali na kolodvoru."),
        ("ms", "Kami tidak bisa menemukan kursi di kereta, karena itu kami tinggal di stasiun."),
        ("nb", "Me fann ikkje noko sete på toget, så me vart verande på stasjonen heile dagen."),
        ("nl", "Kitakyushu Yamaguchi Shimonoseki Kagoshima"),
    ],
)
def test_varieties_and_names_are_not_marked(target, text):
    assert marks(target, [text]) == [False]


def test_a_script_that_only_the_users_file_gives_is_not_identified():
    text = "My nie zmahli znajsci miesca ŭ ciahniku, tamu zastalisia na vakzale."
    descriptions.use(descriptions.Language("be", script="Latin"))
    try:
        assert marks("be", [text]) == [False]
    finally:
        descriptions.use(descriptions.built_in("be"))


def test_cantonese_is_told_from_mandarin():
    assert marks("yue", ["我哋喺火車度搵唔到位，所以留咗喺車站。"]) == [False]
    assert marks("yue", ["我们在火车上找不到座位，所以我们就留在了这个车站。"]) == [True]


def test_every_language_of_the_identifier_has_a_script():
    known = set(identifier().labels)
    assert [code for code in known if not usual_script(code)] == ["zxx"]
    assert known.issuperset(" ".join(IDENTIFIED.table("same").values()).split())


@pytest.mark.filterwarnings("ignore::negprobe.NegprobeWarning")
def test_check_run_and_audit_all_find_the_output_unusable():
    answers = dict(zip(SOURCES, TEXTS["ru"], strict=True))

    def russian(sentences):
        return [answers.get(text, f"Да, {len(text)}.") for text in sentences]

    def detector(text):
        return " не" in text

    choices = {"pair": "en-uk", "judge": "rules"}
    check = negprobe.check(SOURCES, model=russian, detector=detector, **choices)
    assert check.errors["unusable"].rate == 1
    run = negprobe.run(SOURCES, perturb="remove", model=russian, **choices)
    assert set(run.rows.status) == {"wrong_language"}
    audit = negprobe.audit(SOURCES, TEXTS["ru"], detector=detector, **choices)
    # The second line, "Я не знаю.", is right in Ukrainian too.
    assert list(audit.lines.verdict) == ["unusable", "kept", *["unusable"] * 6]
