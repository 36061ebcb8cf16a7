import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.kb.forms import ast as forms
from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.questions import drafts, subquestions, template_question
from kbprompt.metrics import problems


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("(AND film.film (JOIN film.film.director Ozu))", "Which film was directed by Ozu?"),
        ("(COUNT (AND geo.city (le geo.city.area 5)))", "How many cities have an area less than or equal to 5?"),
        (
            "(AND film.film (JOIN film.film.genre (JOIN (R film.film.genre) Ran)))",
            "Which film has the same genre as Ran?",
        ),
        ("(AND art.game (JOIN art.game.influenced Go))", "Which game influenced Go?"),
        ("(AND art.game (JOIN (R art.game.influenced) Go))", "Which game was influenced by Go?"),
        (
            "(ARGMIN si.unit si.unit.meters_per_second_squared)",
            "Which unit has the smallest meters per second squared?",
        ),
        ("(ARGMIN edu.school edu.school.founded)", "Which school was founded first?"),
        ("(JOIN (R geo.place.contained_by) Lima)", "What is Lima contained by?"),
        ("(JOIN (R people.marriage.spouse) (JOIN (R people.person.spouse_s) Ada))", "What is the spouse of Ada?"),
        ("(JOIN (R people.person.spouse) (JOIN (R people.person.spouse) Ada))", "What is the spouse of Ada's spouse?"),
    ],
)
def test_template(text, question):
    assert template_question(parse(text)) == question


@pytest.mark.parametrize(
    ("text", "draft"),
    [
        ("(AND a.album (JOIN a.album.genre Jazz))", "Which album has the genre of Jazz?"),
        ("(AND a.album (JOIN a.album.genre Jazz))", "Which album has Jazz as its genre?"),
        ("(AND a.album (JOIN a.album.genre Jazz))", "Jazz is the genre of which album?"),
        ("(AND a.album (JOIN a.album.genres Jazz))", "Which album has Jazz among its genres?"),
        ("(COUNT (AND a.album (JOIN a.album.genre Jazz)))", "How many albums have Jazz as their genre?"),
        ("(COUNT (JOIN (R a.person.children) Ada))", "How many children does Ada have?"),
        ("(JOIN (R a.country.languages_spoken) Peru)", "What are the languages spoken in Peru?"),
        ("(JOIN a.person.languages_created Lisp)", "Which person created the language Lisp?"),
        ("(JOIN a.book.part_of_series Dune)", "Which book is part of the series Dune?"),
        (
            "(JOIN (R a.position_held.governmental_body) (JOIN (R a.country.governing_officials) Peru))",
            "What is the governmental body of Peru?",
        ),
        ("(JOIN a.game.expansion_for Go)", "Which game is an expansion for Go?"),
        ("(AND a.film (JOIN (R a.character.appears_in) Yoda))", "Which film does Yoda appear in?"),
        ("(AND a.school (lt a.school.founded 1900))", "Which school was founded before 1900?"),
        (
            "(ARGMAX a.rocket (JOIN a.rocket.engine a.engine.mass))",
            "Which rocket has the engine with the largest mass?",
        ),
    ],
)
def test_drafts(text, draft):
    assert draft in drafts(parse(text))


def test_subquestions_are_the_inner_steps():
    form = parse("(JOIN (R a.city.mayor) (JOIN (R a.country.capital) Peru))")
    assert subquestions(form) == ["the capital of Peru"]


RELATIONS = st.sampled_from(["a.town.mayor", "a.river.flows_into", "a.book.designed_by", "a.b.parts"])
PATHS = st.lists(st.builds(forms.Edge, RELATIONS, st.booleans()), min_size=1, max_size=2).map(tuple)
CLASSES = st.sampled_from([forms.Class("a.town"), forms.Class("a.book_series")])
SETS = st.recursive(
    st.builds(forms.Join, PATHS, st.sampled_from([forms.Named("m.01"), forms.Named("m.02")]))
    | st.builds(forms.Compare, st.sampled_from(["lt", "le", "gt", "ge"]), PATHS, st.just(forms.Value("7", "7"))),
    lambda inner: (
        st.builds(forms.Join, PATHS, inner)
        | st.builds(forms.And, CLASSES | inner, inner)
        | st.builds(forms.Extreme, st.sampled_from(["ARGMAX", "ARGMIN"]), CLASSES | inner, PATHS)
    ),
    max_leaves=4,
)


@given(SETS | st.builds(forms.Count, SETS))
def test_any_form_reads_back_and_its_drafts_are_faithful(root):
    form = parse(forms.write(root, lambda leaf: leaf.id), {"m.01": "Oslo (city)", "m.02": "Q & A"})
    assert form.root == root
    assert [(draft, found) for draft in drafts(form) if (found := problems(draft, form))] == []


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("Which county has the country Peru?", []),
        ("Which country has the county Peru?", ["it asks for something else"]),
    ],
)
def test_like_spellings_are_different_nouns(question, found):
    assert problems(question, parse("(AND geo.county (JOIN geo.county.country Peru))")) == found


def test_a_class_of_something_is_a_kind_of_it():
    form = parse("(AND rail.wheel_layout (JOIN rail.wheel_layout.locomotive_classes Hercules))")
    assert problems("Hercules is what class of locomotive?", form) == []
    assert problems("Hercules is which locomotive class?", form) == ["it asks for something else"]
