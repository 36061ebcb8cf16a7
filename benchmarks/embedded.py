"""Waiting for the embedded model: the two commands with no arguments, two runs at once, and one question."""

import contextlib
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor

import dspy

from kbprompt.cli.console import table
from kbprompt.data import read_questions
from kbprompt.lm import connect
from kbprompt.programs import load

from .common import command, data, timed

forms = read_questions(data("kbqg/grailqa/test.json"))[-21:]
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    lines = [(job, command(f"{job} --no-cache")) for job in ("compile kqg_cot", "optimize lmkbc")]
    with ThreadPoolExecutor() as pool:
        runs = pool.map(command, [f"optimize lmkbc --no-cache --out {name}.json" for name in "ab"])
        lines.append(("two of those at once", " and ".join(runs)))
    program = load("compiled/kqg_cot.json")
    with dspy.context(lm=connect(cache=False)):
        first, *times = [timed(lambda row=row: program(row.logical_form, row.names))[0] for row in forms]
lines.append(("a first question from Python", f"{first:.1f} s"))
lines.append((f"each of {len(times)} more, the median", f"{statistics.median(times):.2f} s"))
table(["", "time"], lines)
