"""The signatures that put a relation into a sentence and judge a question, each with its demonstrations."""

import dspy


class DescribeRelation(dspy.Signature):
    """Write the last relation as a short, natural sentence about its subject {s} and its object {o}. Begin with {s} or {o} and a verb. Keep its exact meaning and direction. Give a noun that is true of every subject and one of every object, or "thing"."""  # noqa: E501

    relation: str = dspy.InputField()
    description: str | None = dspy.InputField()
    facts: str | None = dspy.InputField(desc="triples of subject, relation and object, with ? for what is not known")
    sentence: str = dspy.OutputField()
    subject_type: str = dspy.OutputField()
    object_type: str = dspy.OutputField()


DESCRIBED = [
    dict(zip(DescribeRelation.fields, values, strict=True))
    for values in (
        ("mfr", "", "(Model T, mfr, Ford)", "{s} was made by {o}", "product", "company"),
        ("anthem", "", "(?, anthem, La Marseillaise)", "{o} is the anthem of {s}", "country", "song"),
        ("tutors", "", "(Nero, tutors, Seneca)", "{o} tutored {s}", "person", "person"),
        ("opened", "Its objects are of the type date.", "", "{s} opened on {o}", "thing", "date"),
        ("gluten", "Its objects are of the type boolean.", "", "{s} contains gluten", "food", "boolean"),
    )
]


class JudgeQuestion(dspy.Signature):
    """Say whether the last question is good English and asks for exactly the ?x of its steps: every relation, the same way round, with nothing added or left out. Answer yes or no."""  # noqa: E501

    steps: str = dspy.InputField(desc="each is subject [relation] object")
    question: str = dspy.InputField()
    exact: str = dspy.OutputField()


JUDGED = [
    dict(zip(JudgeQuestion.fields, values, strict=True))
    for values in (
        ("?x [supplier] Nordwind", "What does Nordwind provide?", "yes"),
        ("Nordwind [supplier] ?x", "What does Nordwind provide?", "no"),
        ("?x a [film]; ?x [composer] Nino Rota; ?x [genre] comedy", "Which comedies did Nino Rota score?", "yes"),
        ("?x a [film]; ?x [composer] ?y; ?y [birthplace] Milan", "Which films were scored in Milan?", "no"),
    )
]
