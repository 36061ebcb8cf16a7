"""`fetch`."""

from typing import Annotated

from typer import Argument, Option

from ..console import table
from ..options import CacheDir


def fetch(
    names: Annotated[list[str] | None, Argument(help="The data sets to download. With none, they are listed.")] = None,
    mirror: Annotated[str | None, Option(help="Download from MIRROR/<data set>/<file> instead.")] = None,
    cache_dir: CacheDir = None,
) -> None:
    """Download public data sets into the cache, and print their licences."""
    from ...data.downloads import download, source_named, sources

    if not names:
        table(
            ["name", "what", "licence"], [(name, source.credit, source.licence) for name, source in sources().items()]
        )
    for name, source in [source_named(name) for name in names or ()]:
        print(f"{name}: {source.credit}. Licence: {source.licence}")
        for path, is_verified in download(name, source, cache_dir, mirror):
            print(f"  {path} ({'checksum verified' if is_verified else 'no checksum is known'})")
