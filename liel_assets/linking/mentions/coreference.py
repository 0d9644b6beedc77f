"""Which longer name in a document each name is short for."""

from collections.abc import Sequence

from liel_assets.text.short_forms import comparable, short_forms


def antecedents(names: Sequence[str]) -> list[str | None]:
    """For names in reading order, the nearest longer one before each that it is short for, else the first after.

    >>> antecedents(["Nardelli", "Robert Nardelli", "Home Depot", "Steve Nardelli", "Nardelli"])
    ['Robert Nardelli', None, None, None, 'Steve Nardelli']
    """
    if len(names) < 2:
        return [None] * len(names)
    distinct = {name: comparable(name) for name in dict.fromkeys(names)}
    present = set(distinct.values())
    shortened = {
        name: forms
        for name, whole in distinct.items()
        if (forms := present.intersection(short_forms(name, whole)))
    }
    longer = {form: name for name, forms in reversed(shortened.items()) for form in forms}
    if not longer:
        return [None] * len(names)
    found: list[str | None] = []
    for name in names:
        found.append(None if name[:1].islower() else longer.get(distinct[name]))
        for form in shortened.get(name, ()):
            longer[form] = name
    return found
