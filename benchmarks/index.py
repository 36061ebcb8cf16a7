"""The document index: how often its first passages hold the answer, and how fast it is.

python -m benchmarks.index recall
python -m benchmarks.index speed --documents 100000
"""

import argparse
import itertools
import json
import random
import resource
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from kbprompt.data import DocumentIndex, read_catalogue, read_facts
from kbprompt.data.documents.words import words

from .common import data, timed

FACTBOOK_RELATIONS = ("CountryBordersCountry", "CountryHasOfficialLanguage")
COMMON_SUBJECT = "United Provinces"
FUNCTION_WORDS = ["the", "of", "and", "in", "was", "a", "to", "by", "is", "for"]
ASKED_WORDS = ["born", "founded", "member", "group", "built", "country", "official", "language"]
QUESTIONS = [
    "When was {} born?",
    "Who built or founded {}?",
    "Which groups is {} a member of?",
    "What is the official language of the country {}?",
]


def recall():
    """On training rows only, since the ranking was tuned on them."""
    redocred = data("documents/redocred")
    catalogue = read_catalogue(redocred / "relations.toml")
    print("| rows | gold objects | in 1 passage | in 2 | in 3 | characters in 1 |\n|---|---|---|---|---|---|")
    print_recall(
        "Re-DocRED", redocred / "documents.jsonl", read_facts(redocred / "train.jsonl", catalogue=catalogue), catalogue
    )
    catalogue = read_catalogue("2023")
    rows = read_facts(data("lmkbc/2023/train.jsonl"), catalogue=catalogue)
    for relation in FACTBOOK_RELATIONS:
        chosen = [row for row in rows if row.relation == relation]
        print_recall(relation, data("documents/factbook.jsonl"), chosen, catalogue)


def print_recall(name, documents, rows, catalogue):
    index = DocumentIndex(documents, cache=False)
    found = defaultdict(list)
    lengths = []
    for row in rows:
        relation = catalogue[row.relation]
        passages = index.retrieve(row.subject, relation.ask(relation.question, row.subject), 3)
        lengths += [len(passage.text) for passage in passages[:1]]
        for aliases, k in itertools.product(row.aliases, (1, 2, 3)):
            found[k].append(any(holds(each.text, alias, relation) for each in passages[:k] for alias in aliases))
    shares = " | ".join(f"{statistics.mean(found[k]):.3f}" for k in found)
    print(f"| {name} | {len(found[1])} | {shares} | {statistics.mean(lengths):.0f} |")


def holds(text, label, relation):
    if relation.is_literal and any(relation.supports(found.label, label) for found in relation.find(text)):
        return True
    return f" {' '.join(words(label))} " in f" {' '.join(words(text))} "


def write_corpus(path, count):
    """About 1,100 characters a document, with words of Zipf's frequencies. Half mention the common subject."""
    rng = random.Random(0)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeioué"]
    invented = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(300_000)]
    vocabulary = FUNCTION_WORDS + invented[:20] + ASKED_WORDS + invented[20:]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    titles = [" ".join(rng.choices(invented, k=2)).title() for _ in range(count)]
    with path.open("w", encoding="utf-8") as file:
        for number, title in enumerate(titles):
            sentences = [" ".join(rng.choices(vocabulary, cum_weights=weights, k=20)) for _ in range(8)]
            sentences[0] = f"{title} {sentences[0]}"
            sentences[4] += f" {COMMON_SUBJECT if number % 2 else rng.choice(titles)}"
            text = " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
            print(json.dumps({"title": title, "text": text}, ensure_ascii=False), file=file)
    return titles


def speed(count):
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.jsonl")
        titles = write_corpus(corpus, count)
        print(f"{count:,} documents, {corpus.stat().st_size / 1e6:.0f} MB")
        seconds, index = timed(lambda: DocumentIndex(corpus, cache_dir=folder))
        on_disk = sum(file.stat().st_size for file in Path(folder, "documents").iterdir())
        print(f"indexing: {seconds:.1f} s, {on_disk / 1e6:.0f} MB on disk")
        print(f"peak memory, with imports: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")
        print(f"opening again: {timed(lambda: DocumentIndex(corpus, cache_dir=folder))[0]:.2f} s")
        print_look_ups("the first of each question", index, titles[:1])
        print_look_ups("a document's own subject", index, random.Random(1).sample(titles, min(count, 100)))
        print_look_ups("a subject in half the documents", index, [COMMON_SUBJECT] * 10)
        print_look_ups("common words that never stand together", index, ["Provinces United"] * 10)
        print(f"scanning the file for one subject: {timed(lambda: scan(corpus, titles[0]))[0] * 1000:.0f} ms")
        with corpus.open("a") as file:
            print(json.dumps({"title": "One more", "text": "It came last."}), file=file)
        print(f"after one more line: {timed(lambda: DocumentIndex(corpus, cache_dir=folder))[0]:.1f} s")


def print_look_ups(name, index, subjects):
    times = [
        timed(lambda subject=subject, question=question: index.retrieve(subject, question.format(subject), 3))[0] * 1000
        for subject, question in itertools.product(subjects, QUESTIONS)
    ]
    print(f"look-up, {name}: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")


def scan(corpus, subject):
    with corpus.open(encoding="utf-8") as lines:
        return [line for line in lines if subject in line]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["recall", "speed"])
    parser.add_argument("--documents", type=int, default=100_000)
    arguments = parser.parse_args()
    if arguments.measure == "recall":
        recall()
    else:
        speed(arguments.documents)
