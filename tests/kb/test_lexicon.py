import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbprompt.data import read_lexicon
from kbprompt.data.questions.lexicons import lexicon_text
from kbprompt.errors import InputError
from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.kb.verbalize.lexicon import BUILT_IN, Entry, Lexicon
from kbprompt.kb.verbalize.questions import template_question
from kbprompt.metrics.faithfulness import word_for_word
from kbprompt.programs.questions.labelled import learn_entries

from ..conftest import ROOT, write

TABLES = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in ROOT.glob("kb/verbalize/lexicon/*.toml")}


def both_ways(lexicon, id="ex:r"):
    return [template_question(parse(form), lexicon) for form in (f"(JOIN {id} Ada)", f"(JOIN (R {id}) Ada)")]


def test_built_in_entries_tell_their_two_ends_apart():
    assert len(TABLES["wikidata"]) >= 300
    entries = {id: BUILT_IN.listed(id) for table in TABLES.values() for id in table}
    directed = [
        id for id, each in entries.items() if each.sentence and not (each.symmetric or each.value_type or " " in id)
    ]
    confused = []
    for id in directed:
        subjects, objects = both_ways(BUILT_IN, id)
        if word_for_word(subjects, analyse(parse(f"(JOIN (R {id}) Ada)"))).is_verified:
            confused.append(subjects)
        if word_for_word(objects, analyse(parse(f"(JOIN {id} Ada)"))).is_verified:
            confused.append(objects)
    assert len(directed) > 300 and confused == []


@pytest.mark.parametrize(
    ("sentence", "questions"),
    [
        ("{s} reports to {o}", ["Who reports to Ada?", "Who does Ada report to?"]),
        ("{o} reports to {s}.", ["Who does Ada report to?", "Who reports to Ada?"]),
        ("{s} was written by {o}", ["What did Ada write?", "Who wrote Ada?"]),
        ("the mentor of {s} is {o}", ["What is Ada the mentor of?", "Who is the mentor of Ada?"]),
        ("{s}'s mentor is {o}", ["What is Ada the mentor of?", "Who is the mentor of Ada?"]),
        ("{s} can replace {o}", ["What can replace Ada?", "What can Ada replace?"]),
        ("{s} has worked with {o}", ["What has worked with Ada?", "What has Ada worked with?"]),
        ("{s} keeps {o} cool", ["What keeps Ada cool?", "What does Ada keep cool?"]),
    ],
)
def test_direction_follows_the_sentence(sentence, questions):
    assert both_ways(Lexicon({"ex:r": Entry(sentence=sentence)})) == questions


@pytest.mark.parametrize(
    ("id", "question", "is_sure"),
    [
        ("ex:standsInFor", "What stands in for Ada?", True),
        ("ex:checksInAt", "What checks in at Ada?", True),
        ("ex:hybridOf", "What are the hybrids of Ada?", True),
        ("ex:buysTimberFrom", "What buys timber from Ada?", True),
        ("ex:codeshares_with", "What codeshares with Ada?", False),
        ("ex:resumedServiceFor", "What resumed service for Ada?", False),
    ],
)
def test_rules_read_unusual_verbs_or_say_that_they_are_unsure(id, question, is_sure):
    assert both_ways(BUILT_IN, id)[0].replace("Who", "What") == question
    assert analyse(parse(f"(JOIN {id} Ada)")).entries[id].is_sure == is_sure


LABEL_WORDS = (
    "is has was dry leases taken entered service zorbs stands in for of by with to a last people this 3 x-rays"
)


@given(st.lists(st.sampled_from(LABEL_WORDS.split()), min_size=1, max_size=4))
@settings(max_examples=500, deadline=None)
def test_any_label_gives_a_question(parts):
    assert "Ada" in template_question(parse("(JOIN ex:r Ada)", {"ex:r": " ".join(parts)}))


def test_sources_go_in_order():
    learned = {id: Entry(sentence="{s} learns {o}", source="labels") for id in ("P155", "ex:r")}
    assert both_ways(Lexicon({}, learned))[0] == "What learns Ada?"
    assert both_ways(Lexicon({}, learned), "P155")[0] == "What follows Ada?"
    own = Lexicon({"wdt:P155": Entry(sentence="{s} comes after {o}")}, learned)
    assert both_ways(own, "P155") == ["What comes after Ada?", "What does Ada come after?"]


def test_another_wikibase_keeps_its_own_labels():
    assert template_question(parse("(JOIN (R P57) Ada)", {"P57": "shoe size"})) == "What is the shoe size of Ada?"
    iri = "<http://www.w3.org/2003/01/geo/wgs84_pos#long>"
    assert template_question(parse(f"(JOIN (R {iri}) Oslo)", {iri: "long"})) == "What is the longitude of Oslo?"


def test_a_written_lexicon_reads_back_the_same_and_stays_unsure():
    ids = ["ex:hosts", "ex:worksFor", "P155", "P569", "a.b.c_d", '<http://example.com/"x"/owns>']
    entries = {id: entry for each in ids for id, entry in analyse(parse(f"(JOIN {each} Ada)")).entries.items()}
    text = lexicon_text(entries)
    assert next(iter(tomllib.loads(text))) == "ex:hosts"
    again = Lexicon(read_lexicon(write("lexicon.toml", text)))
    assert [both_ways(again, id) for id in ids] == [both_ways(BUILT_IN, id) for id in ids]
    assert not analyse(parse("(JOIN ex:hosts Ada)"), again).entries["ex:hosts"].is_sure
    edited = text.replace('sentence = "{o} is a host of {s}"', 'sentence = "{s} hosts {o}"')
    assert (
        analyse(parse("(JOIN ex:hosts Ada)"), Lexicon(read_lexicon(write("edited.toml", edited))))
        .entries["ex:hosts"]
        .is_sure
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"ex:r" = "{s} reports to"', "needs both"),
        ('"ex:r" = "reports to"', "must begin with"),
        ('"ex:r" = "{s} manager {o}"', "needs a verb"),
        ('"ex:r" = "{s} likes {s}"', "hold the other once"),
        ('["ex:r"]\nsentense = "x"', "did you mean 'sentence'"),
        ('film.film.director = "{o} made {s}"', "needs quotes"),
        ('"ex:r" = ""', "is empty"),
        ("", "no entries"),
        ('"ex:r" = 5', "expected a sentence"),
        ("ex:r = 5", "line 1"),
        ('"ex:r" = "{s} aime {o} é"'.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_lexicon_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_lexicon(write("lexicon.toml", text))


def learned(form, *questions):
    names = ["Ada", "Bob", "Cy"]
    pairs = [
        (analyse(parse(form.format(name))), text.format(name)) for name, text in zip(names, questions, strict=False)
    ]
    return [entry.sentence for entry in learn_entries(pairs).values()]


def test_labelled_questions_teach_a_sentence():
    assert learned("(JOIN ex:mgr {})", "Who reports to {}?") == ["{s} reports to {o}"]
    assert learned("(JOIN (R ex:mgr) {})", "Who does {} report to?") == ["{s} reports to {o}"]
    form = "(AND a.firm (JOIN (R a.part.vendor) {}))"
    assert learned(form, "Which firms sell {}?", "{} is sold by which firm?") == ["{o} sells {s}"]


def test_a_wording_that_the_label_does_not_bear_out_is_unsure():
    pairs = [(analyse(parse(f"(JOIN a.site.category {name})")), f"What is owned by {name}?") for name in "ABC"]
    assert [entry.is_sure for entry in learn_entries(pairs).values()] == [False]


def test_loose_questions_teach_nothing():
    form = "(AND a.firm (JOIN (R a.part.vendor) {}))"
    assert learned(form, "Which firm sells {}?") == []
    assert learned(form, "Which firm sells {}?", "Which firm makes {}?", "Which firm ships {}?") == []
    casting = "(AND a.film (JOIN a.film.casting_director {}))"
    assert learned(casting, *["Which film was directed by {}?"] * 3) == []
    assert learned("(AND a.app (JOIN a.app.platforms_supported {}))", *["Which app does {} support?"] * 3) == []
