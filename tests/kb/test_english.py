import pytest

from kbprompt.kb.verbalize.english import indefinite, is_participle, is_plural, plural, plural_verb, singular, stems


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("city", "cities"),
        ("movie", "movies"),
        ("area", "areas"),
        ("topic", "topics"),
        ("monarch", "monarchs"),
        ("church", "churches"),
        ("volcano", "volcanoes"),
        ("bus", "buses"),
        ("analysis", "analyses"),
        ("criterion", "criteria"),
        ("chairman", "chairmen"),
        ("child", "children"),
        ("deceased person", "deceased people"),
        ("exoplanet", "exoplanets"),
        ("SI unit of mass", "SI units of mass"),
        ("language spoken", "languages spoken"),
        ("sub-category", "sub-categories"),
    ],
)
def test_number(one, many):
    assert (plural(one), plural(many)) == (many, many)
    assert (singular(one), singular(many)) == (one, one)
    assert is_plural(many)
    assert not is_plural(one)


@pytest.mark.parametrize("noun", ["series", "sub-series", "species", "aircraft", "software", "news", "headquarters"])
def test_unchanging_nouns(noun):
    assert singular(noun) == plural(noun) == noun


@pytest.mark.parametrize("word", ["API", "OS", "ios", "status", "previous", "published", "747", "-", "東京"])
def test_what_is_no_plural_stays(word):
    assert singular(word) == word


def test_abbreviations_keep_their_case():
    assert plural("web API") == "web APIs"


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("is", "are"),
        ("was", "were"),
        ("has", "have"),
        ("applies", "apply"),
        ("crosses", "cross"),
        ("uses", "use"),
        ("created", "created"),
    ],
)
def test_plural_verb(one, many):
    assert plural_verb(one) == many


@pytest.mark.parametrize("phrase", ["a film", "an area", "a unit", "a user", "an umpire", "a european route"])
def test_indefinite(phrase):
    assert indefinite(phrase.partition(" ")[2]) == phrase


def test_participles():
    assert all(map(is_participle, ["directed", "written", "known", "run"]))
    assert not any(map(is_participle, ["speed", "bed", "cast", "ground"]))


@pytest.mark.parametrize(
    "words",
    [
        "designer designed designs",
        "director directors directed",
        "creator created",
        "owner owned",
        "player played",
        "winner wins",
        "country countries",
        "class classes",
        "child children",
    ],
)
def test_forms_of_a_word_share_a_stem(words):
    assert len(stems(words)) == 1


@pytest.mark.parametrize("words", ["country county", "state station statue", "company comparison", "mother moth"])
def test_different_words_do_not(words):
    assert len(stems(words)) == len(words.split())


def test_function_words_have_no_stems():
    assert stems("What is the name of the Film?") == {"film"}
