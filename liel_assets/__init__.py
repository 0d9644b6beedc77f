"""An entity linker for any language, built from its Wikipedia dump.

>>> from liel_assets import Linker
>>> Linker.open("es", home="data/demo").link("Borges nació en Buenos Aires.")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from liel_assets.errors import DocumentError, LielError

if TYPE_CHECKING:
    from liel_assets.documents import Document
    from liel_assets.linking.answers.clustering import cluster_nils
    from liel_assets.linking.linker import Linker
    from liel_assets.options import LinkOptions, OpenOptions
    from liel_assets.results import (
        Candidate,
        Entity,
        Explanation,
        Link,
        LinkedDocument,
        MergedEntry,
        SalientEntity,
    )
    from liel_assets.tables.link_rows import to_frame

__version__ = "0.3.0"

__all__ = [
    "Candidate",
    "Document",
    "DocumentError",
    "Entity",
    "Explanation",
    "LielError",
    "Link",
    "LinkOptions",
    "LinkedDocument",
    "Linker",
    "MergedEntry",
    "OpenOptions",
    "SalientEntity",
    "cluster_nils",
    "to_frame",
]

_MODULES = {
    "Linker": "linking.linker",
    "Document": "documents",
    "LinkOptions": "options",
    "OpenOptions": "options",
    "cluster_nils": "linking.answers.clustering",
    "to_frame": "tables.link_rows",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands which link nothing do not import NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"liel_assets.{_MODULES.get(name, 'results')}"), name)
