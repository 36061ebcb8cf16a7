import pytest

from kbprompt.kb.prose import Prose
from kbprompt.kb.short_names import acronyms, short_names


@pytest.mark.parametrize(
    ("text", "name", "found"),
    [
        ("It borders Sudan.", "Sudan", ["Sudan"]),
        ("South Sudan is young.", "Sudan", []),
        ("She met Paris Hilton.", "Paris", []),
        ("It lies in Guinea-Bissau.", "Guinea", []),
        ("Nigeria is large.", "Niger", []),
        ("They ate turkey. Good.", "Turkey", []),
        ("It is written in C++ and C#.", "C", []),
        ("In Chad it is hot. Visiting Chad is hard.", "Chad", ["Chad", "Chad"]),
        ("He met President Lincoln at Acme Ltd today.", "Lincoln", ["Lincoln"]),
        ("He met President Lincoln at Acme Ltd today.", "Acme", ["Acme"]),
        ("İt is in CÔTE  D’IVOIRE.", "Cote d'Ivoire", ["CÔTE  D’IVOIRE"]),
        ("Ada\nLovelace's notes", "Ada Lovelace", ["Ada\nLovelace"]),
        ("彼は東京に住む。", "東京", ["東京"]),
    ],
)
def test_a_mention_is_the_whole_name(text, name, found):
    prose = Prose(text)
    assert [prose[each] for each in prose.mentions(name)] == found


def test_sentences_and_names():
    prose = Prose("John F. Kennedy saw St. Louis. The Bank of England's head, Ludwig van Beethoven, did not! Why?")
    assert [prose[each][-8:] for each in prose.sentences] == [". Louis.", "did not!", "Why?"]
    assert [prose[each] for each in prose.names][:4] == [
        "John F. Kennedy",
        "St. Louis",
        "Bank of England",
        "Ludwig van Beethoven",
    ]


def test_context_stops_at_the_next_item():
    prose = Prose("Arabic (official), Bangla 98.8% (official), Urdu")
    assert prose.tokens_around(prose.find("Bangla")[0], 3) == ([","], ["0", "(", "official"])


def test_short_names():
    names = ["Kingdom of the Netherlands", "Philip V of Spain", "Bank of England", "Chad"]
    assert list(map(short_names, names)) == [["Netherlands"], ["Philip V"], [], []]
    assert acronyms("United States of America") == ["USA", "US"]
