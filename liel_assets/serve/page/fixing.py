"""The page's fixes. They are corrections that each request carries, so the server keeps nothing.

The page's links come from the very rows that its download has, which is why a restart with that file changes none.
"""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from liel_assets.catalogue.rules import COLUMNS, Correction, latest
from liel_assets.documents import Span
from liel_assets.linking.linker import AutoLinker, Linker
from liel_assets.linking.sources.corrections import entities_of, spelling_of
from liel_assets.linking.sources.passages import Passage, SqueezedText, made_local
from liel_assets.serve.jobs import RefusalError, answerer, current_linker
from liel_assets.serve.served import Served, loaded_overlay
from liel_assets.tables.wire import dump_json
from liel_assets.tables.writing import row_writer


@dataclass(frozen=True)
class FixedText:
    """A text to link with the `options` of `Linker.link`, and with `fixes` on top of the server's corrections."""

    lang: str
    model: str
    text: str
    options: Mapping[str, Any]
    fixes: Sequence[Correction]

    def linked(self, served: Served) -> bytes:
        """The reply of `/link`, and as `corrected` the spans that corrections decide, linked or not."""
        linker = self._linker(served)
        if isinstance(linker, AutoLinker):  # the text is in none of the languages
            return dump_json(linker.link(self.text).to_dict() | {"corrected": []})
        linker = _with_fixes(served, linker, self.fixes)
        corrected = [
            {"start": start, "end": end, "correction": each.cells()}
            for (start, end), each in linker.corrected_spans(self.text, **self.options).items()
        ]
        return dump_json(linker.link(self.text, **self.options).to_dict() | {"corrected": corrected})

    def with_fix(self, served: Served, span: Span, entity: str, entity_kind: str, everywhere: bool) -> bytes:
        """The `fixes` once this span has that answer.

        A longer name or a local correction would keep a correction for everywhere from the span itself, so there
        the span gets a local one too.
        """
        linker = self._linker(served)
        try:
            general = Correction(spelling_of(self.text[slice(*span)]), entity, entity_kind, linker.kb)
            local = made_local(general, self.text, span)
        except ValueError as error:
            raise RefusalError(422, f"These words cannot be fixed: {error}") from None
        _check_entities(linker, [general])
        fixes = self._fixes_apart_from(span, linker.kb)

        def decided(fixes: Sequence[Correction]) -> dict[Span, Correction]:
            return _with_fixes(served, linker, fixes).corrected_spans(self.text, **self.options)

        if everywhere:
            fixes = latest([*fixes, general])
        if not everywhere or decided(fixes).get(span) != general:
            fixes = latest([*fixes, local])
            if local not in decided(fixes).values():
                raise RefusalError(422, "These words cannot be fixed: liel reads past them, as markup.")
        return dump_json({"fixes": [each.cells() for each in fixes]})

    def _linker(self, served: Served) -> Linker:
        linker = current_linker(served, self.lang, self.model)
        return answerer(linker, linker.link(self.text, spans=()))

    def _fixes_apart_from(self, span: Span, kb: str) -> list[Correction]:
        text = SqueezedText(self.text)

        def is_in_the_way(fix: Correction) -> bool:
            spans = Passage(fix).spans_in(text) if fix.is_local and fix.kb == kb else []
            return any(start < span[1] and span[0] < end for start, end in spans)

        return [each for each in self.fixes if not is_in_the_way(each)]


def corrections_file(served: Served, fixes: Sequence[Correction]) -> bytes:
    """A CSV file that takes the place of those being served."""
    linkers = [current_linker(served, kb) for kb in served.names()]
    for linker in linkers:
        _check_entities(linker, [each for each in fixes if each.kb == linker.kb])
    rows, file = _gathered(served, linkers, fixes), io.BytesIO()
    with row_writer(file, ".csv") as write:
        write({name: [getattr(each, name) for each in rows] for name in COLUMNS})
    return file.getvalue()


def _with_fixes(served: Served, linker: Linker, fixes: Sequence[Correction]) -> Linker:
    return linker.with_corrections(_gathered(served, [linker], fixes)) if fixes else linker


def _gathered(served: Served, linkers: Iterable[Linker], fixes: Sequence[Correction]) -> list[Correction]:
    """The server's corrections and then the fixes, as one table.

    Some hold in only one knowledge base, and so must name it there: those that its release keeps, and those that a
    later file replaces with an entity that it lacks.
    """
    of_files = latest(loaded_overlay(served).correction_rows)
    listed = set(of_files)
    of_one_kb = [
        replace(each, kb=linker.kb) for linker in linkers for each in linker.corrections if each not in listed
    ]
    return latest([*of_one_kb, *of_files, *fixes])


def _check_entities(linker: Linker, fixes: Sequence[Correction]) -> None:
    """The catalogue or the release may have changed since the page offered them."""
    for fix, entity in zip(fixes, entities_of(fixes, linker.directory), strict=True):
        if entity is None:
            cause = f"{linker.kb} has no entity {fix.entity!r:.300}. Remove the fix of {fix.text!r}, or choose another."
            raise RefusalError(422, cause)
