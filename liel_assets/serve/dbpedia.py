"""DBpedia's names for Wikipedia's articles, which Spotlight's and GERBIL's clients expect."""

import re
from urllib.parse import quote

from liel_assets.results import OWN, Link

# DBpedia uses IRIs: letters of any script stay, and only what an IRI's path cannot hold is escaped.
_NOT_IN_IRI = re.compile(r'["#%<>?\[\\\]^`{|}\s]')
ONTOLOGY = "http://dbpedia.org/ontology/"
CLASSES: dict[str | None, str] = {"person": "Person", "organization": "Organisation", "place": "Place"}

_URL_CHARACTERS = "%/:?#@!$&'()*+,;="


def resource_name(title: str) -> str:
    return _NOT_IN_IRI.sub(lambda match: quote(match[0]), title.replace(" ", "_"))


def resource_uri(lang: str, title: str) -> str:
    host = "dbpedia.org" if lang == "en" else f"{lang}.dbpedia.org"
    return f"http://{host}/resource/{resource_name(title)}"


def _is_wikipedias(lang: str, link: Link) -> bool:
    return link.source != OWN and (link.url or "").startswith(f"https://{lang}.wikipedia.org/")


def english_uri_of(lang: str, link: Link) -> str:
    """For GERBIL, whose gold is English DBpedia's. The link must have its `title_in` English."""
    if _is_wikipedias(lang, link) and (link.title_in or link.qid):
        return (
            resource_uri("en", link.title_in)
            if link.title_in
            else f"http://www.wikidata.org/entity/{link.qid}"
        )
    return uri_of(lang, link)


def uri_of(lang: str, link: Link) -> str:
    """DBpedia has only Wikipedia's entities. Any other goes by its own address, or else by its id."""
    if _is_wikipedias(lang, link):
        return resource_uri(lang, link.title or "")
    if link.url:
        return quote(link.url, safe=_URL_CHARACTERS)
    return f"urn:liel:{link.source}:{quote(link.entity_id or '', safe='')}"
