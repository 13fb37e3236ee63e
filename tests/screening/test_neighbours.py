"""Other languages of the target's script. The sentences are model-written."""

import random

import pytest

import negprobe
from negprobe.languages import Pair, descriptions
from negprobe.screening import Screen
from negprobe.screening.language_scores import identifier
from negprobe.screening.neighbours import _LANGUAGES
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
    # Eight lines are too few to outweigh one that looks like the target: "Niemand ging ans …"
    assert marks(target, TEXTS[written]).count(False) <= 1


def test_one_line_is_marked_only_if_it_shows_its_language():
    assert marks("uk", [TEXTS["ru"][0], *TEXTS["uk"][1:]]) == [True, *[False] * 7]
    assert marks("cs", ["Ja to neviem."]) == [False]


def test_a_mixed_file_keeps_its_right_lines_in_any_order():
    texts = [*TEXTS["ru"][:1], *TEXTS["uk"][1:2], *TEXTS["ru"][2:5], *TEXTS["uk"][5:]]
    expected = [True, False, True, True, True, False, False, False]
    assert marks("uk", texts) == expected
    assert marks("uk", texts[::-1], SOURCES[::-1]) == expected[::-1]


def test_a_later_and_smaller_part_is_judged_by_what_the_first_showed():
    screen, later = Screen(Pair("en", "cs")), (["Už zaplatil."], ["He has paid."])
    assert marks("cs", *later, screen) == [False]
    marks("cs", TEXTS["sk"], screen=screen)
    assert marks("cs", *later, screen) == [True]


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
    assert known.issuperset(" ".join(_LANGUAGES.table("same").values()).split())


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
    assert set(audit.lines.verdict) == {"unusable"}
