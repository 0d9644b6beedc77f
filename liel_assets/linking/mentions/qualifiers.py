"""A name and the region after its comma are two mentions, but the whole says what each of them is."""

import re
from collections.abc import Sequence

from liel_assets.linking.batches.sections import Section
from liel_assets.linking.mentions.keyphrases import as_written
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts

_COMMA = ", "
_REGION = re.compile(r", ((\w+)\.?(?:\w\.)?)( \w+)?")  # of one word or two
_ABBREVIATION = re.compile(r"\w{2,3}|\w{2,5}\.|\w\.\w\.")


def with_qualifiers(index: Index, sections: Sequence[Section]) -> Sequence[Section]:
    """In "Portland, ME", the antecedents of the two mentions become "Portland, Maine" and "Maine"."""
    pairs = [
        (number, mention, section.text[start:end], region)
        for number, section in enumerate(sections)
        if _COMMA in section.text
        for mention, (start, end) in enumerate(section.spans)
        if section.text.startswith(_COMMA, end)
        for region in _regions(section.text, end)
    ]
    if not pairs:
        return sections
    wholes = Texts.of([name + _COMMA + region for _, _, name, region in pairs])
    keys, forms = wholes.dictionary_keys()
    # Keys ignore punctuation, and "Austria, Hungary" is not Austria-Hungary.
    is_known = as_written(index, index.names.rows_of(keys), forms).is_known
    antecedents = [list(section.antecedents) for section in sections]
    for (number, mention, name, region), known in zip(pairs, is_known.tolist(), strict=True):
        title = _spelt_out(index, name, region)
        if not (title or known):
            continue
        spans, longer = sections[number].spans, antecedents[number]
        longer[mention] = title or name + _COMMA + region
        if title and mention + 1 < len(spans) and spans[mention + 1][0] == spans[mention][1] + len(_COMMA):
            longer[mention + 1] = title.partition(_COMMA)[2]
    return [section._replace(antecedents=each) for section, each in zip(sections, antecedents, strict=True)]


def _regions(text: str, comma: int) -> list[str]:
    """The capitalised words after a comma that may name a region, the longest last."""
    if not (found := _REGION.match(text, comma)) or not found[1][0].isupper():
        return []
    stopped, word, second = found.groups("")
    regions = [word] if stopped == word else [word, stopped]
    return [*regions, stopped + second] if second[1:2].isupper() else regions


def _spelt_out(index: Index, name: str, region: str) -> str | None:
    """The title of the most linked entity of this name whose region the word abbreviates."""
    if not (_ABBREVIATION.fullmatch(region) and (region.isupper() or region.endswith("."))):
        return None
    _, places = index.names.take(index.names.rows_of(Texts.of([name]).keys()))
    entities = index.dictionary.entity[places[index.names["source"][places] & marks.BARE_TITLE != 0]]
    titles = map(index.titles.string, entities.tolist())
    return next((title for title in titles if _abbreviates(region, title.partition(_COMMA)[2])), None)


def _abbreviates(short: str, region: str) -> bool:
    """By its initials, or for one word by its first letter and some of the others."""
    letters, words = short.replace(".", "").casefold(), region.casefold().split()
    if len(region) <= len(short):
        return False
    if len(words) != 1:
        return letters == "".join(word[0] for word in words)
    return re.match(".*".join(map(re.escape, letters)), words[0]) is not None
