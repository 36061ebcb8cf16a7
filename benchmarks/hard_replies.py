"""How the parser reads disobedient replies. A model that had not seen the parser wrote and labelled them."""

import json
from pathlib import Path

from kbprompt.signatures.replies import read_list

rows = list(map(json.loads, Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()))
whole = wrong = 0
for row in rows:
    numbers = row["answer"] == "number"
    listed = read_list(row["reply"], numbers=numbers)
    found = list(map(float, listed.labels)) if numbers else listed.labels
    is_right = found == row["expected"]
    whole += is_right and bool(found) and listed.status == "whole"
    wrong += not set(found) <= set(row["expected"]) or (listed.status == "whole" and not is_right)
print(f"{whole} of {sum(bool(row['expected']) for row in rows)} answers read whole; {wrong} of {len(rows)} misread")
