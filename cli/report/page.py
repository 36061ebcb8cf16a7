"""Filling a template of the report."""

from pathlib import Path
from typing import Any

import jinja2


def render(task: str, view: dict[str, Any], program_name: str) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return pages.get_template(f"{task}.html").render(view, name=program_name)
