"""DBpedia's names for Wikipedia's articles, which Spotlight's and GERBIL's clients expect."""

import re
from urllib.parse import quote

# DBpedia uses IRIs: letters of any script stay, and only what an IRI's path cannot hold is escaped.
_NOT_IN_IRI = re.compile(r'["#%<>?\[\\\]^`{|}\s]')


def resource_name(title: str) -> str:
    return _NOT_IN_IRI.sub(lambda match: quote(match[0]), title.replace(" ", "_"))


def resource_uri(lang: str, title: str) -> str:
    host = "dbpedia.org" if lang == "en" else f"{lang}.dbpedia.org"
    return f"http://{host}/resource/{resource_name(title)}"
