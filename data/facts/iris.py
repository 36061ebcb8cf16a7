"""IRIs for what has no id, and for documents."""

import re
import unicodedata
from urllib.parse import quote, urlsplit

_STRAY = re.compile(r"%(?![0-9A-Fa-f]{2})")
_HOST = re.compile(r"[\w.-]+(:\d+)?")


def minted(base: str, kind: str, label: str) -> str:
    """The same IRI for the same label, in any export. `kind` keeps it apart from ids and relations."""
    name = unicodedata.normalize("NFC", " ".join(label.split()))
    return encoded(f"{base}{kind}/{quote(name, safe='', errors='replace')}")


def encoded(iri: str) -> str:
    """With what an IRI cannot hold in percent-encoding."""
    address, mark, fragment = quote(_STRAY.sub("%25", iri), safe="/:#?&=%@+,;~", errors="replace").partition("#")
    return address + mark + fragment.replace("#", "%23")


def web_address(address: object) -> str:
    """An address that can be published, or nothing. A file's cannot, nor one with a user and password."""
    try:
        parts = urlsplit(str(address))
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(parts.netloc):
        return ""
    return encoded(parts.geturl())
