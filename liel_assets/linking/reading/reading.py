"""A document as the models read it, and the way from their answers back to the caller's spans."""

from liel_assets.documents import Span
from liel_assets.text.definitions import Definition, definitions


class Reading:
    """The mentions of a plain `text`, each with its confidence, or None if it was given.

    What the text defines wins: an abbreviation is not linked itself, but `answered_by` its long form.
    """

    def __init__(self, text: str, mentions: dict[Span, float | None], is_given: bool) -> None:
        self.text, self.mentions = text, mentions
        self.answered_by = {span: span for span in sorted(mentions)}
        if defined := list(definitions(text)):
            self._follow(defined, is_given)
        self.asked = sorted(set(self.answered_by.values()))

    def _follow(self, defined: list[Definition], is_given: bool) -> None:
        by_end = {end: (start, end) for start, end in sorted(self.mentions, reverse=True)}
        long_forms: dict[Definition, Span] = {}
        for each in defined:
            # A mention may start sooner than the abbreviation's letters do, as "U.S. Food and Drug ..." does.
            marked = by_end.get(each.end)
            long_forms[each] = (
                marked if marked and (is_given or marked[0] <= each.start) else (each.start, each.end)
            )
        if not is_given:
            self._add_names(long_forms)
        meanings = {each.short: long_forms[each] for each in reversed(defined)}
        pending = defined[::-1]
        self.answered_by = {}
        for start, end in sorted(self.mentions):
            while pending and pending[-1].short_start <= start:
                latest = pending.pop()
                meanings[latest.short] = long_forms[latest]
            self.answered_by[start, end] = meanings.get(self.text[start:end], (start, end))

    def _add_names(self, long_forms: dict[Definition, Span]) -> None:
        """A capitalised long form is one name, and as surely a mention as its abbreviation is."""
        taken, added = bytearray(len(self.text)), {}
        for each, (start, end) in long_forms.items():
            confidence = self.mentions.get((each.short_start, each.short_start + len(each.short)))
            if confidence and self.text[start].isupper() and taken.find(1, start, end) < 0:
                added[start, end] = max(confidence, self.mentions.get((start, end)) or 0)
                taken[start:end] = b"\1" * (end - start)
        self.mentions = {
            span: each for span, each in self.mentions.items() if taken.find(1, *span) < 0
        } | added
