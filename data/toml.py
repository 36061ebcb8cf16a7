"""Reading a TOML file of the user's."""

import tomllib
from pathlib import Path
from typing import Any

from ..errors import InputError, describe
from ..paths import rereadable


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(rereadable(path).read_text("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8, as TOML must be; save it as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {describe(error)}") from None
