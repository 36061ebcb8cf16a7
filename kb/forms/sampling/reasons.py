"""Why a form is set aside. Each reason completes "300 forms were set aside because ..."."""


class Rejected(Exception):
    """Its argument is one of the reasons below, or the caller's own."""

    @property
    def reason(self) -> str:
        return self.args[0]


NO_PATTERN = "the facts around the entity did not fit the shape"
REPEATED = "they asked the same as an earlier row"
NAMELESS = "an entity in the form or its answer has no label and no readable IRI"
NAMESAKE = "a name belongs to several entities"
PLUMBING = "they led to a part of the ontology"
BLANK = "they led to a blank node"
EMPTY = "the answer was empty"
HUGE = "the answer, or a set on the way to it, was too large"
TOO_LONG = "they had more hops than allowed"
IDLE_CONSTRAINT = "a constraint did not narrow the answer"
TIE = "there was a tie"
GIVEAWAY = "a name in the form gave the answer away"
UNFIT_VALUE = "a value was too long, a placeholder, in another language, of mixed types or spelt in two ways"
UNCLEAR_TEXT = "a text also occurs in other values, in another case or in a list"
INEXACT = "engines would round a number differently"
ONE_SIDED = "the graph states a symmetric relation in one direction only"
SUBCLASS = "members of a subclass are not stated to be in the class"
TIMED_OUT = "the endpoint did not finish a query in time"
DISAGREED = "the query's result differed from the facts that were read one by one"
