"""Label what editors leave unlinked: later mentions of a linked entity, its surname, and the page's subject."""

from collections import defaultdict

from liel_assets.store.index import Index
from liel_assets.text.short_forms import acronym, name_ends, name_words, unqualified
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Label, Labelled
from liel_assets.training.short_names import well_known

_MAX_WORDS = 8


def with_repeats(index: Index, page: Labelled) -> Labelled:
    text, names = page.text, _unambiguous_names(index, page)
    words = Texts.of([text]).words
    starts, ends = words.starts.tolist(), words.ends.tolist()
    openings = {name[:2] for name in names}
    taken = bytearray(len(text) + 1)
    for start, end, _ in page.labels:
        taken[start:end] = b"\1" * (end - start)

    def is_capitalised_neighbour(word: int, gap_start: int, gap_end: int) -> bool:
        return (
            0 <= word < len(starts) and text[starts[word]].isupper() and text[gap_start:gap_end] in (" ", "-")
        )

    labels = list(page.labels)
    for first, start in enumerate(starts):
        if text[start : start + 2] not in openings:
            continue
        for last in reversed(range(first, min(first + _MAX_WORDS, len(starts)))):
            end = ends[last]
            if text[start:end] not in names or taken.find(1, start, end) >= 0:
                continue
            # "York" in "New York" is part of another name.
            before = (
                is_capitalised_neighbour(first - 1, ends[first - 1], start)
                and text[starts[first - 1] - 2] not in ".\n"
            )
            after = is_capitalised_neighbour(last + 1, end, starts[min(last + 1, len(starts) - 1)])
            if not (text[start].isupper() and (before or after)):
                labels.append(Label(start, end, names[text[start:end]]))
                taken[start:end] = b"\1" * (end - start)
            break
    return page._replace(labels=sorted(labels))


def _unambiguous_names(index: Index, page: Labelled) -> dict[str, int]:
    """Each name that the page gives to one entity only."""
    written: dict[str, set[int]] = defaultdict(set)
    shortened: dict[str, set[int]] = defaultdict(set)
    subject = unqualified(index.titles.string(page.page))
    for name, entity in [
        (subject, page.page),
        *((page.text[start:end], entity) for start, end, entity in page.labels),
    ]:
        words = name_words(name)
        # A link such as [[Tennis at the 1996 Olympics|tennis]] says nothing of the word's other uses.
        if (
            entity < 0
            or name[:1].isupper()
            or len(words) > 1
            or _resembles(name, index.titles.string(entity))
        ):
            written[name].add(entity)
        if 1 < len(words) <= 4 and not any(word[0].islower() or word[0].isdigit() for word in words):
            shortened[words[-1]].add(entity)
        if len(initials := acronym(name)) > 2:
            shortened[initials].add(entity)
    # Editors seldom link France beside Air France. Without this, a part of a name would always mean the whole.
    parts = {part for name in written if name != subject for part in _capitalised_ends(name)}
    sure = well_known(index, sorted(parts.difference(name_words(subject)[-1:])))
    names = {
        name: entities
        for name, entities in (shortened | sure | written).items()
        if len(name) > 1 and not name.isdigit()
    }
    return {name: min(entities) for name, entities in names.items() if len(entities) == 1}


def _capitalised_ends(name: str) -> list[str]:
    ends = name_ends(name_words(name))
    return [end for end in ends if end[0].isupper() and end.rpartition(" ")[2][0].isupper()]


def _resembles(word: str, title: str) -> bool:
    words = name_words(unqualified(title).casefold())
    return len(words) <= 2 and any(each[:4] == word[:4].casefold() for each in words)
