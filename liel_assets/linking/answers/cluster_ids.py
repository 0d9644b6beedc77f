"""Group a document's mentions of entities that the knowledge base lacks."""

import hashlib
from collections.abc import Sequence

from liel_assets.documents import Document
from liel_assets.linking.batches.sections import MAX_NAME_CHARACTERS
from liel_assets.linking.mentions.coreference import antecedents
from liel_assets.text.short_forms import comparable


def cluster_ids(document: Document, names: Sequence[str]) -> list[str]:
    """An id for each unknown name of a document, in reading order. A name shares that of its antecedent."""
    if not names:
        return []
    names = [name[:MAX_NAME_CHARACTERS] for name in names]
    longer = _sure_antecedents(names)
    longest = dict(zip(names, longer, strict=True))
    # The id comes from the document alone, so it is the same in any batch and differs between documents.
    digest = hashlib.blake2b(
        f"{document.id!r} {document.text}".encode(errors="surrogatepass"), digest_size=8
    ).hexdigest()
    numbers: dict[str, int] = {}
    ids = []
    for name, antecedent in zip(names, longer, strict=True):
        while antecedent:
            name, antecedent = antecedent, longest[antecedent]
        ids.append(f"NIL-{digest}-{numbers.setdefault(comparable(name), len(numbers) + 1)}")
    return ids


def _sure_antecedents(names: Sequence[str]) -> list[str | None]:
    """Words that occur only before a longer name are seldom short for it, as with Ohio and then Ohio River."""
    if not any(found := antecedents(names)):
        return found
    last = {name: place for place, name in enumerate(names)}
    first = {name: place for place, name in reversed(list(enumerate(names)))}

    def is_sure(name: str, longer: str) -> bool:
        return may_stand_for(name, longer) and (
            first[longer] < last[name] or f" {name} " not in f" {longer} "
        )

    pairs = zip(names, found, strict=True)
    return [longer if longer and is_sure(name, longer) else None for name, longer in pairs]


def may_stand_for(short: str, longer: str) -> bool:
    """A common noun or a year is not short for a name that holds it, nor is "Ohio" for "Dayton, Ohio"."""
    return not (short[:1].islower() or short.isdigit() or longer.endswith(f", {short}"))
