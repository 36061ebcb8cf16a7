"""What the benchmarks share. Run one from the repository's root, as `python -m benchmarks.engine`."""

import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def data(name: str) -> Path:
    if "KBPROMPT_DATA" not in os.environ:
        sys.exit("Set KBPROMPT_DATA to the folder of public data; docs/benchmarks.md gives its layout.")
    return Path(os.environ["KBPROMPT_DATA"], name).resolve()


def timed(work):
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def python(*arguments):
    """The seconds and peak memory of a Python process. A fresh one starts it, so that our own memory does not count."""
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, kilobytes = done.stdout.split()
    return f"{float(seconds):.1f} s, {int(kilobytes) // 1024:,} MB"


def command(text):
    return python(Path(sys.executable).with_name("kbprompt"), *text.split())


def shuffled_by_relation(rows, seed):
    groups, rng = defaultdict(list), random.Random(seed)
    for row in rows:
        groups[row.relation].append(row)
    return [rng.sample(group, len(group)) for group in groups.values()]


def as_rows(rows, predictions):
    """Predictions in the shape that `score_facts` takes."""
    return [
        row.copy(
            objects=prediction.objects,
            object_ids=[fact.id for fact in prediction.facts if fact.id],
            known=prediction.known,
        )
        for row, prediction in zip(rows, predictions, strict=True)
    ]
