"""Sampling question-answer pairs from a graph: its speed, its scale, and whether rdflib gives the same answers.

python -m benchmarks.generate speed | scale [--triples N] | agreement [--count N]
"""

import argparse
import logging
import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from kbprompt.kb.forms.sampling import SampleResult, sample
from kbprompt.kb.graph import learn_schema, open_graph

from .common import data

GRAPHS = {"ck25": "ck25/*.ttl", "wiki27k": "wiki27k.ttl", "starwars": "starwars.ttl"}
TRIPLES_PER_PERSON = 11.2
"""In the synthetic graph, with each person's share of the companies and cities."""


def files(name: str) -> list[Path]:
    return sorted(data("rdf").glob(GRAPHS[name]))


def measure(paths: Sequence[Path], count: int, seed: int) -> SampleResult:
    start = time.perf_counter()
    with open_graph(paths) as graph:
        loaded = time.perf_counter()
        schema = learn_schema(graph)
        learned = time.perf_counter()
        result = sample(graph, schema, count, seed)
        sampled = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"{len(result.rows):,} pairs from {schema.triples:,} triples; peak memory {peak:.2f} GB")
    print(f"  loading {loaded - start:.1f} s, schema {learned - loaded:.1f} s, sampling {sampled - learned:.1f} s")
    print(f"  shapes: {dict(Counter(row.shape for row in result.rows))}")
    print(f"  splits: {dict(sorted(Counter(f'{row.split} {row.level}'.strip() for row in result.rows).items()))}")
    for sentence in result.shortfall:
        print(f"  {sentence}")
    return result


def speed(options: argparse.Namespace) -> None:
    measure(files("ck25"), options.count or 2_000, options.seed)


def scale(options: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.ttl")
        with path.open("w") as file:
            file.writelines(synthetic(options.triples))
        measure([path], options.count or 10_000, options.seed)


def agreement(options: argparse.Namespace) -> None:
    """Answers must be equal as strings."""
    import rdflib

    # It prints a traceback for each malformed literal in starwars.ttl.
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)
    wrong = 0
    for name in GRAPHS:
        print(name, end=": ")
        rows = measure(files(name), options.count or 2_000, options.seed).rows
        reference = rdflib.Graph()
        for path in files(name):
            reference.parse(path)
        equal = 0
        for row in rows:
            result = reference.query(row.sparql)
            if result.type == "ASK":
                expected = [str(result.askAnswer).lower()]
            else:
                expected = [str(solution[0]) for solution in result]  # pyright: ignore[reportIndexIssue]
            if sorted(expected) == sorted(row.answers):
                equal += 1
            else:
                print(f"  {row.form.text}: {row.answers}, and rdflib gives {expected}")
        print(f"  equal to rdflib's: {equal:,} of {len(rows):,}")
        wrong += len(rows) - equal
    sys.exit(1 if wrong else 0)


def synthetic(triples: int) -> Iterator[str]:
    """People, companies, cities and skills, in Turtle. Links are skewed, so that some nodes are hubs."""
    rng = random.Random(0)
    people = round(triples / TRIPLES_PER_PERSON)
    sizes = {"Person": people, "Company": people // 25, "City": people // 150, "Skill": 2_000, "Country": 150}

    def some(kind: str) -> str:
        return f":{kind}{int(sizes[kind] * rng.random() ** 3)}"

    def date() -> str:
        return f'"{rng.randint(1940, 2020)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"^^xsd:date'

    def facts(kind: str) -> str:
        if kind == "Person":
            return (
                f":worksFor {some('Company')}; :livesIn {some('City')}; :bornIn {some('City')}; "
                f":hasSkill {some('Skill')}, {some('Skill')}; :mentor {some('Person')}; :birthDate {date()}; "
                f':salary {rng.randint(20_000, 200_000)}; :grade "grade {rng.choice("ABCDEFG")}"'
            )
        if kind == "Company":
            revenue = f"{rng.uniform(1, 9_000):.2f}"
            return f":basedIn {some('City')}; :founder {some('Person')}; :foundingDate {date()}; :revenue {revenue}"
        return f":country {some('Country')}; :population {rng.randint(1_000, 9_000_000)}" if kind == "City" else ""

    yield "@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
    yield "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    for kind, size in sizes.items():
        for number in range(size):
            yield f':{kind}{number} a :{kind}; rdfs:label "{kind} {number:x}x"@en; {facts(kind)} .\n'


def main() -> None:
    commands = {"speed": speed, "scale": scale, "agreement": agreement}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("--count", type=int, help="pairs to draw: by default 2,000, and 10,000 for scale")
    parser.add_argument("--triples", type=int, default=10_000_000, help="the size of the synthetic graph")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    commands[options.command](options)


if __name__ == "__main__":
    main()
