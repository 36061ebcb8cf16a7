"""The part of a reply that is its answer, without reasoning before it or further questions after it."""

import re

from ..adapter import without_thinking
from .listed import Doubtful
from .vocabulary import ANSWER, CORRECTION, QUESTION

_ANSWER_MARK = re.compile(
    rf"(?:^|(?<=[.!?] ))[\W_]{{0,6}}(?:the |final )*(?:{ANSWER.pattern})[*_]*(?: is)? ?[:：](?:[*_]+(?=\s))?",
    re.I | re.M,
)
_ANSWER_TAG = re.compile(r"<answer>([^<]*)</answer>|\\boxed\{([^{}]*)\}")
_OTHER_THINKING = re.compile(r"<(/?)(?:thinking|reasoning)>")
_END_OF_TURN = re.compile(r"(?<=\S)\s*<\|(?:eot_id|im_end|endoftext)\|>")
_LINK = re.compile(r"\[([^\[\]\"]+)\]\(https?://[^()\s]+\)")
_CITATIONS = re.compile(r"(?<=[^\W\d]{3}) ?(?:\[\d{1,2}\])+(?=\.)")
_SPECIAL_TOKEN = re.compile(r"<\|\w+\|>|</s>")
_NEXT_QUESTION = re.compile(rf"\n(?:{QUESTION.pattern}):", re.I)
_STRING = r'"(?:[^"\\]|\\.)*"'
_TRIPLE = re.compile(rf"^\(({_STRING}), *{_STRING}, *", re.M)


def answer_part(reply: str) -> str:
    text = _SPECIAL_TOKEN.sub("", _END_OF_TURN.split(reply)[0])
    text = without_thinking(_OTHER_THINKING.sub(r"<\1think>", text))
    text = _NEXT_QUESTION.split(text)[0]
    text = _CITATIONS.sub("", _LINK.sub(r"\1", text))
    tagged = _ANSWER_TAG.findall(text)
    if len(set(tagged)) > 1:
        raise Doubtful
    if tagged:
        text = "".join(tagged[0])
    # Two answers in a row may be the halves of one.
    answers = [part.strip() for part in _ANSWER_MARK.split(text)[1:]]
    if len(set(answers[-2:]) - {""}) > 1 and "\n" not in answers[-2] and not CORRECTION.occur_in(text):
        raise Doubtful
    # A model may repeat the mark, and the second then begins no line.
    for _ in range(2):
        text = _ANSWER_MARK.split(text)[-1].strip()
    return _object_of_triple(text)


def _object_of_triple(text: str) -> str:
    """Some models restate the question as ("subject", "relation", objects), after repeating an example."""
    triples = list(_TRIPLE.finditer(text))
    if not triples:
        return text
    last = triples[-1]
    rest = text[last.end() :]
    if any(each[1] == last[1] for each in triples[:-1]):
        raise Doubtful
    if rest.startswith("["):
        return rest
    return f"[{rest.rstrip('.').removesuffix(')')}]"
