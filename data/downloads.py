"""Downloading public data sets."""

import hashlib
import shutil
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

import requests
from pydantic import BaseModel
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from ..errors import RunError, unknown
from ..paths import default_cache_dir, replacing


class File(BaseModel):
    url: str
    sha256: str = ""


class Source(BaseModel):
    credit: str
    licence: str
    files: dict[str, File]


def sources() -> dict[str, Source]:
    tables = tomllib.loads(Path(__file__).with_name("sources.toml").read_text("utf-8"))
    return {name: Source.model_validate(table) for name, table in tables.items()}


def source_named(name: str) -> tuple[str, Source]:
    known = sources()
    if name.lower() not in known:
        raise unknown("data set", name, known)
    return name.lower(), known[name.lower()]


def download(
    name: str, source: Source, cache_dir: Path | None = None, mirror: str | None = None
) -> Iterator[tuple[Path, bool]]:
    """Each file's path, and whether a checksum vouches for it. A file that is there and sound is not fetched again."""
    with requests.Session() as session:
        retry = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        for filename, file in source.files.items():
            path = (cache_dir or default_cache_dir()) / "data" / name / filename
            if not path.exists() or not _is_sound(path, file):
                _fetch(session, f"{mirror.rstrip('/')}/{name}/{filename}" if mirror else file.url, path, file)
            yield from ((each, bool(file.sha256)) for each in (_unpacked(path) if path.suffix == ".zip" else [path]))


def _fetch(session: requests.Session, url: str, path: Path, file: File) -> None:
    try:
        with session.get(url, stream=True, timeout=60) as response, replacing(path) as draft:
            response.raise_for_status()
            with draft.open("wb") as written:
                written.writelines(response.iter_content(2**20))
            if "text/html" in response.headers.get("Content-Type", ""):
                raise RunError(f"{url} gave a web page, not the file")
            if not _is_sound(draft, file):
                raise RunError(f"{url} does not match its checksum, so it was not kept")
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
        raise RunError(f"cannot download {url} ({cause})") from None


def _is_sound(path: Path, file: File) -> bool:
    if path.suffix == ".zip" and not zipfile.is_zipfile(path):
        return False
    with path.open("rb") as content:
        return not file.sha256 or hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def _unpacked(path: Path) -> Iterator[Path]:
    """An archive's JSON files, beside it. Their folders are dropped, so none can land elsewhere."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            target = path.with_name(Path(member).name or "_")
            if target.suffix == ".json" and not target.name.startswith("."):
                if not target.exists():
                    with archive.open(member) as packed, replacing(target) as draft, draft.open("wb") as written:
                        shutil.copyfileobj(packed, written)
                yield target
