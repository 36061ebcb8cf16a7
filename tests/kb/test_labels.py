import pytest

from kbprompt.kb.labels import label_key


@pytest.mark.parametrize(
    "names",
    [
        ("C", "C#", "C++"),
        ("A", "A+", "A-", "A*"),
        ("мой", "мои"),
        ("かき", "かぎ"),
        ("कल", "काल"),
        ("Fe²⁺", "Fe³⁺", "Fe"),
        ("10²", "102"),
        ("40", "-40"),
        ("1.5", "1/5", "15"),
        ("B♭", "B", "B♯"),
        ("$5", "€5"),
        ("!!!", "?"),
    ],
)
def test_different_names_stay_apart(names):
    assert len(set(map(label_key, names))) == len(names)


@pytest.mark.parametrize(
    "spellings",
    [
        ("Kyōto", "kyoto", "Ｋｙｏｔｏ"),
        ("the Netherlands", "Netherlands"),
        ("U.S.", "US", "U. S."),
        ("J. K. Rowling", "J.K. Rowling", "JK Rowling"),
        ("Guinea-Bissau", "Guinea Bissau", "Guinea–Bissau"),
        ("Côte d’Ivoire", "Cote d'Ivoire"),
        ("Łódź", "Lodz"),
        ("İzmir", "Izmir"),
        ("Trinidad & Tobago", "Trinidad and Tobago"),
        ("H₂O", "H2O"),
        ("A−", "a-"),
        ("Lego™", "LEGO"),
    ],
)
def test_spellings_of_one_name_are_joined(spellings):
    assert len(set(map(label_key, spellings))) == 1
