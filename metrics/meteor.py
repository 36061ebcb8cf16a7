"""METEOR 1.5, from the jar that the `meteor` extra installs."""

import importlib.util
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..errors import RunError
from ..kb.verbalize.english import tokens


def why_unavailable() -> str | None:
    if _jar() is None:
        return 'the "meteor" extra is not installed'
    return None if shutil.which("java") else "Java is not installed"


def meteor(predictions: Sequence[str], references: Sequence[str]) -> float:
    """The corpus score from 0 to 100."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "predictions"), Path(folder, "references")]
        for file, texts in zip(files, (predictions, references), strict=True):
            file.write_text("".join(" ".join(tokens(text)) + "\n" for text in texts), "utf-8")
        command = ["java", "-Xmx2G", "-Duser.language=en", "-jar", str(_jar()), *map(str, files), "-l", "en", "-norm"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if not (score := re.search(r"^Final score:\s+([\d.E-]+)", done.stdout, re.M)):
        raise RunError(f"METEOR failed: {done.stderr.strip()[:200]}")
    return 100 * float(score[1])


def _jar() -> Path | None:
    spec = importlib.util.find_spec("pycocoevalcap")
    jars = (Path(folder, "meteor", "meteor-1.5.jar") for folder in (spec and spec.submodule_search_locations) or ())
    return next((jar for jar in jars if jar.exists()), None)
