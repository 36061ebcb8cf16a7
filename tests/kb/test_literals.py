import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kbprompt.data.facts.relations import Relation
from kbprompt.kb import units
from kbprompt.kb.dates import Date, is_ambiguous, read_date


def relation(answer, **fields):
    return Relation(name="R", question="What of {subject}?", answer=answer, **fields)


def found(relation, text):
    return [(text[start:end], label) for start, end, label in relation.find(text)]


DATE = relation("date")
HEIGHT = relation("number", unit="metres")


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("1879-03-14", ["1879-03-14", "14 March 1879", "March 14, 1879", "Mar. 14th, 1879", "the 14th of March, 1879"]),
        ("1879-03-14", ["14/03/1879", "3/14/1879", "14.3.1879", "1879/3/14", "14-Mar-1879", "1879 March 14"]),
        ("1879-03-14", ["Friday, 14 March 1879.", "1879-03-14 00:00:00", "+1879-03-14T00:00:00Z", "1879年3月14日"]),
        ("1879-03-14", ["14. März 1879", "14 de marzo de 1879", "le 14 mars 1879", "14 марта 1879"]),
        ("1879-03-03", ["03/03/1879"]),
        ("1879-03", ["1879-03", "March 1879", "in March of 1879", "03/1879", "1879-03-00"]),
        ("1879", ["1879", "in 1879", "1879 AD", "1879-00-00"]),
        ("0618", ["618", "0618", "AD 618"]),
        ("0079-08-24", ["24 August AD 79", "August 24, 79 CE", "0079-08-24"]),
        ("0044-03-15 BC", ["15 March 44 BC", "March 15, 44 B.C.", "0044-03-15 BC"]),
        ("2000-02-29", ["29 February 2000"]),
    ],
)
def test_spellings_of_a_date(label, spellings):
    assert [DATE.read(each) for each in spellings] == [label] * len(spellings)


@pytest.mark.parametrize(
    "text",
    [
        *("03/04/1879", "14/03/79", "79", "March 14", "12 January", "14 March 79", "1977-1980", "1997-98", "1999-00"),
        *("yesterday", "3 years ago", "31 February 1879", "29 February 1900", "1879-13", "the 1980s", "c.1680", "0000"),
        *("before 1879", "1879 or 1880", "3–5 March 1879", "15 October 18934 April 1953", "-0044", "14 listopada 1879"),
        *("", "Paris 1879", "44 BC AD"),
    ],
)
def test_what_is_no_certain_date(text):
    assert DATE.read(text) is None


def test_ambiguous_dates():
    assert all(map(is_ambiguous, ["03/04/1879", "3.4.1879", "14/03/79", "Aug-60"]))
    assert not any(map(is_ambiguous, ["14/03/1879", "03/03/1879", "the 1980s", "1879-03-04"]))


@given(st.integers(-9999, 2999), st.integers(0, 12), st.integers(0, 31))
def test_a_label_reads_back(year, month, day):
    date = Date(year, month, day)
    assert not date.exists or read_date(date.label) == date


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        (
            "Ann (August 20, 1920 – January 16, 1992) sang",
            [("August 20, 1920", "1920-08-20"), ("January 16, 1992", "1992-01-16")],
        ),
        ("in office 1977-1980, and in 2004-05", [("1977", "1977"), ("1980", "1980"), ("2004", "2004")]),
        ("born 13 March 1963 in Ulm; left in July 2012.", [("13 March 1963", "1963-03-13"), ("July 2012", "2012-07")]),
        ("on 03/04/1879, 31 February 1879 or 14/03/1879", [("14/03/1879", "1879-03-14")]),
        ("1,500 men ran 1500 m, 1500m and 2000 metres for $1999 in the 1980s with 1200 horses, 3.1415", []),
        ("In 1968 students rose, and they may 1969", [("1968", "1968"), ("1969", "1969")]),
        (
            "founded in 618 by 300 men; killed on 15 March 44 BC.",
            [("618", "0618"), ("15 March 44 BC", "0044-03-15 BC")],
        ),
        ("on the label 4AD, along 191 mi (307 \xa0 km)", []),
        ("from 1200–1100 BC", [("1200", "1200 BC"), ("1100 BC", "1100 BC")]),
        ("am 14. März 1879; 2020-01-05T10:00", [("14. März 1879", "1879-03-14"), ("2020-01-05", "2020-01-05")]),
    ],
)
def test_dates_in_running_text(text, dates):
    assert found(DATE, text) == dates


@pytest.mark.parametrize(
    ("unit", "text", "label"),
    [
        *(
            ("metres", "29,032 feet", "8849"),
            ("m", "6 ft 2 in", "1.88"),
            ("cm", "6'2\"", "188"),
            ("m", "8.8 km", "8800"),
        ),
        *(
            ("m", "8848.86", "8848.86"),
            ("m", "8848.86m", "8848.86"),
            ("m", "about 8,849 Metres above sea level", "8849"),
        ),
        *(("m", "8,849 m (29,032 ft)", "8849"), ("m", "8849 mètres", "8849"), ("m", "-430 m", "-430")),
        *(("km²", "100 sq mi", "259"), ("km**2", "1.5 million km2", "1500000"), ("km^2", "250 hectares", "2.5")),
        *(("square kilometres", "17,505 sq. mi.", "45338"), ("°C", "212 °F", "100"), ("degC", "32°F", "0")),
        *(("kg", "2 tonnes", "2000"), ("kg", "11 st 4 lb", "71.7"), ("km/h", "60 miles per hour", "96.6")),
        *(("minutes", "2 hours 15 minutes", "135"), ("percent", "12.5%", "12.5"), ("m", "two kilometres", "2000")),
        *(("m", "5 kg", None), ("kg", "5 tons", None), ("m", "5 storeys", None), ("m", "5-6 m", None)),
        *(("m", "over 5 m", None), ("m", "5 m (90 ft)", None), ("m", "$5", None), ("percent", "5 degrees", None)),
        *(("m", "5 km/h", None), ("m", "6 ft 2", None), ("", "12,500 seats", "12500")),
    ],
)
def test_quantities_are_converted(unit, text, label):
    assert relation("number", unit=unit).read(text) == label


def test_quantities_in_running_text():
    text = "On 29 May 1953, 12 men with 20 kg, one 6 ft 2 in tall, rose 3–4 km to 29,032 feet (8,849 in all) for $50."
    assert found(HEIGHT, text) == [
        *(("6 ft 2 in", "1.88"), ("3", "3000"), ("4 km", "4000"), ("29,032 feet", "8849"), ("8,849", "8849")),
    ]
    assert found(HEIGHT, "215 \xa0 km for $ 96") == [("215 \xa0 km", "215000")]
    counted = found(relation("number"), "Her 3rd book sold 1.2 million copies; she has twenty-one cats.")
    assert counted == [("1.2 million", "1200000"), ("twenty-one", "21")]
    assert relation("text").find(text) == relation("entity").find(text) == []


@given(st.text("0123456789 ,.-/'\"()°eEmftin×^²BCMarch", max_size=30))
def test_whatever_is_found_is_canonical(text):
    for each in (DATE, HEIGHT, relation("number")):
        labels = [each.read(text), *(found.label for found in each.find(text))]
        assert all(each.read(label) == label for label in labels if label)


def test_support():
    assert DATE.supports("1879-03-14", "1879") and DATE.supports("1879-03-14", "1879-03")
    assert not DATE.supports("1879", "1879-03-14") and not DATE.supports("1879-04-14", "1879-03")
    assert HEIGHT.supports("8848.86", "8849") and HEIGHT.supports("8849", "8800")
    assert not HEIGHT.supports("8849", "8848") and not HEIGHT.supports("14", "10")
    assert relation("number", tolerance=0.05).supports("100", "104")


def test_guidance():
    assert relation("entity", context="Names.").guidance == "Names." and relation("number").guidance == ""
    assert relation("number", unit="feet", context="The summit.").guidance == "The summit. Give one number, in feet."
    assert relation("text", language="pt-BR").guidance == "Give the text in Brazilian Portuguese."
    assert "YYYY-MM-DD" in DATE.guidance and DATE.most_answers == 1


@pytest.mark.parametrize(
    ("answer", "fields", "message"),
    [
        ("number", {"unit": "people"}, "no unit"),
        ("number", {"unit": "tons"}, "several units"),
        ("date", {"unit": "m"}, "needs answer"),
        ("text", {"language": "English"}, "no language tag"),
        ("entity", {"language": "en"}, "needs answer"),
    ],
)
def test_bad_fields(answer, fields, message):
    with pytest.raises(ValidationError, match=message):
        relation(answer, **fields)


def test_the_common_units_are_units():
    assert all(map(units.is_unit, units._DATA["common"]))
