"""What differs from one wiki to the next."""

from dataclasses import dataclass, field

FILE_NAMESPACE = 6
CATEGORY_NAMESPACE = 14
QUOTATION_MARKS = "\"'«»‹›‘’‚“”„"
"""Ukrainian's trail and prefix draw some of these into a link, but they are no part of its name."""


@dataclass(frozen=True)
class Site:
    """A wiki's rules for titles and links. Prefixes are lower case.

    `namespaces` maps each name and alias to its number. `content_namespaces` maps the numbers of those that
    hold articles to their names. `link_trail` is a class of characters, as a regular expression.
    `article_url` comes before a title in its address, and is empty if the wiki gives none. `link_prefix` is a class
    of the characters before a link that join its text, or empty. `own_prefix` is the interwiki prefix that leads back
    to the wiki itself. `is_semantic` says that a link may give a property, as in Semantic MediaWiki.
    """

    lang: str
    capitalises: bool
    namespaces: dict[str, int] = field(hash=False)
    content_namespaces: dict[int, str] = field(hash=False)
    languages: frozenset[str]
    interwikis: frozenset[str]
    link_trail: str
    article_url: str = ""
    link_prefix: str = ""
    own_prefix: str = ""
    is_semantic: bool = False


def prefix_key(name: str) -> str:
    """A namespace or interwiki prefix in lower case. Python keeps the dot of İ as a character of its own."""
    return name.replace("İ", "i").lower()


def has_script_variants(lang: str) -> bool:
    """Whether a link to a missing title is tried again in the other Chinese script."""
    return lang in ("zh", "gan", "wuu")
