import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.errors import InputError, UnusableRow
from kbprompt.kb.forms import ast as forms
from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.questions import subquestions, template_question
from kbprompt.metrics import problems

# The decompositions in Tables 13 to 15 of Liang et al. 2023. Each form is its last step, written out.
PAPER = [
    [
        "(JOIN location.country.languages_spoken romansh language)",
        "(JOIN (R location.country.official_language) Subgraph1)",
    ],
    [
        "(JOIN people.cause_of_death.parent_cause_of_death drug)",
        "(JOIN film.performance.character julia biggs)",
        "(JOIN film.actor.film Subgraph2)",
        "(JOIN (R people.deceased_person.cause_of_death) Subgraph3)",
        "(AND Subgraph1 Subgraph4)",
    ],
    [
        "(JOIN film.performance.character simon birch)",
        "(JOIN film.performance.actor ian michael smith)",
        "(JOIN film.film.starring Subgraph2)",
        "(AND Subgraph1 Subgraph3)",
        "(JOIN (R film.performance.actor) Subgraph4)",
    ],
    ["(ARGMIN base.exoplanetology.exoplanet astronomy.astronomical_discovery.discovery_date)"],
    [
        "(lt digicams.digital_camera.weight 250.0^^http://www.w3.org/2001/XMLSchema#float)",
        "(JOIN digicams.camera_viewfinder_type.digital_cameras Sony Alpha 700)",
        "(JOIN (R digicams.camera_viewfinder_type.digital_cameras) Subgraph2)",
        "(AND Subgraph1 Subgraph3)",
        "(AND digicams.digital_camera Subgraph4)",
    ],
    [
        "(JOIN music.genre.albums confessions tour)",
        "(JOIN (R music.genre.parent_genre) Subgraph1)",
        "(AND music.genre Subgraph2)",
    ],
    ["(JOIN (R people.person.parents) sviatoslav ii of kiev)", "(JOIN (R people.person.gender) Subgraph1)"],
    [
        "(JOIN (R people.person.children) p j kennedy)",
        "(JOIN (R people.person.children) Subgraph1)",
        "(JOIN (R people.deceased_person.place_of_death) Subgraph2)",
    ],
    ["(JOIN (R music.recording.tracks) o holy night)", "(JOIN (R music.recording.releases) Subgraph1)"],
]


@pytest.mark.parametrize("steps", PAPER)
def test_steps_are_the_papers(steps):
    text = steps[-1]
    for number in range(len(steps) - 1, 0, -1):
        text = text.replace(f"Subgraph{number}", steps[number - 1])
    assert parse(text).steps == steps
    assert len(subquestions(parse(text))) == len(steps) - 1


@pytest.mark.parametrize(
    ("text", "structure", "hops"),
    [
        ("(AND a.bbbb (JOIN a.b.c m.01))", "(AND r (JOIN r e))", 1),
        ("(COUNT (AND a.bbbb (JOIN (R a.b.c) m.01)))", "(COUNT (AND r (JOIN (R r) e)))", 1),
        ("(ARGMAX a.bbbb (JOIN (R a.b.c) a.c.d))", "(ARGMAX r (JOIN (R r) r))", 2),
        ("(ge (JOIN a.b.c a.c.d) 12)", "(ge (JOIN r r) e)", 2),
        ('(TC (JOIN a.b.c "City"@en) a.b.from NOW)', "(TC (JOIN r e) r e)", 2),
    ],
)
def test_structure_and_hops(text, structure, hops):
    form = parse(text, {"m.01": "X"})
    assert (form.structure, form.hops) == (structure, hops)


@pytest.mark.parametrize("name", ["Peck (US)", "Sonic R", "NIC.BI", "4", 'The "Open', "a) b", "JOIN", "{x}"])
def test_any_name_survives(name):
    form = parse("(AND a.thing (JOIN a.thing.maker m.01))", {"m.01": name})
    assert form.structure == "(AND r (JOIN r e))"
    assert name in template_question(form)
    assert not problems(template_question(form), form)


@pytest.mark.parametrize(
    "name", ["Peck (US)", "Sonic R", "NIC.BI", "amazon.com", "(And Then) She Left", "Tom and Jerry"]
)
def test_inline_names(name):
    assert parse(f"(JOIN a.b.c {name})").mentions == [forms.Named(name, inline=True)]


@pytest.mark.parametrize(
    "text",
    [
        "( JOIN ( R [ people , person , place of birth ] ) [ Ada King ] )",
        "(join\n\t(r people.person.place_of_birth)\r\n Ada   King )",
        "(JOIN(R people.person.place_of_birth)Ada King)",
    ],
)
def test_other_spellings(text):
    assert parse(text).text == "(JOIN (R people.person.place_of_birth) Ada King)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(JOIN a.b.c m.01", "closing parenthesis"),
        ("(JOIN a.b.c m.01))", "text follows"),
        ("(JOIN a.b.c)", "missing"),
        ("(JOIN a.b.c m.01 m.02)", "too many operands"),
        ("(FOO a.b.c m.01)", "FOO"),
        ("(JOIN a.b.c (FOO a.b.c x))", "FOO"),
        ("(COUNT a.bbbb a.cccc)", "too many operands"),
        ("what is this", "expected a form"),
        ('(JOIN a.b.c "")', "literal is empty"),
        ("(COUNT " * 60 + "a.bbbb" + ")" * 60, "limit of 50"),
        ("(JOIN a.b.c " + "x" * 30_000 + ")", "limit of 20,000"),
    ],
    ids=range(11),
)
def test_malformed(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, {"m.01": "X", "m.02": "Y"})


@pytest.mark.parametrize("count", [3, 17, 60, 400])
def test_an_and_of_many_operands_is_not_deep(count):
    names = [f"Tag{number}x" for number in range(count)]
    form = parse("(AND shop.item " + " ".join(f"(JOIN shop.item.tag {name})" for name in names) + ")")
    assert [mention.id for mention in form.mentions] == names
    assert parse(form.source).root == form.root
    assert all(name in template_question(form) for name in names)


def test_wide_ands_inside_each_other_count_towards_the_depth():
    with pytest.raises(InputError, match="limit of 50"):
        parse(("(AND a.bbbb " + "(COUNT a.b) " * 15) * 45 + "(COUNT a.b)" + ")" * 45)


@pytest.mark.parametrize("text", ["null", "", "(JOIN a.b.c m.0nameless)"])
def test_unusable(text):
    with pytest.raises(UnusableRow):
        parse(text)


@given(
    st.lists(
        st.sampled_from(["(", ")", " ", "JOIN ", "AND ", "R ", "TC ", "lt ", "a.b ", "[", "]", '"', "7", "_", "."])
    )
)
def test_any_text_parses_or_is_refused(pieces):
    try:
        form = parse("(JOIN " + "".join(pieces) + ")")
    except InputError as error:
        assert "form" in str(error)
    else:
        assert template_question(form).endswith("?")
