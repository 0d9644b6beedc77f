"""A `Site` from an export's header and, when there is one, Wikimedia's siteinfo file."""

import json
import re
from dataclasses import replace
from pathlib import Path

from lxml import etree
from mwconstants import NON_WHITESPACE_LANGUAGES, WIKIPEDIA_LANGUAGES
from mwconstants.constants.c_namespaces import DEFAULT_NAMESPACES, NAMESPACE_ALIASES

from liel_assets.errors import LielError
from liel_assets.store.home import LANGUAGE_CODE
from liel_assets.text.titles import wikipedia_url
from liel_assets.wiki.dump_files import UNREADABLE, open_unpacked
from liel_assets.wiki.interwikis import COMMON_PREFIXES, MORE_LANGUAGES, WIKIMEDIA_PREFIXES
from liel_assets.wiki.names import is_known_wikipedia
from liel_assets.wiki.site import CATEGORY_NAMESPACE, FILE_NAMESPACE, QUOTATION_MARKS, Site, prefix_key

_ARABIC_LETTERS = "a-zA-Z\u0610-\u061a\u0621-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed"
# These stand in for the siteinfo file.
_LINK_PREFIXES = dict.fromkeys(("ar", "ary", "arz"), f"[{_ARABIC_LETTERS}]")
_LINK_TRAILS = {"en": "[a-z]", "es": "[a-záéíóúñ]", **_LINK_PREFIXES}
_ANY_LOWER_CASE = r"\p{Ll}"
_LOOK_AHEAD = r"\(\?[!=][^()]*\)"
_ARTICLE_PATH = re.compile(
    r"https?://[^/\s]+(?:\S*?[?&]title=|\S*?/index\.php/|\S*?/wiki/|[^\s?#]*/)", re.IGNORECASE
)
_LIST_NAMESPACES = {"es": 104}
_WRITTEN_IN = {"simple": "en"}  # a Wikipedia whose code is no language

_CANONICAL_NUMBERS = {"File": FILE_NAMESPACE, "Category": CATEGORY_NAMESPACE}
_ANOTHER_NAMESPACE = -1


def read_site(
    header: etree._Element, name: str, dump: Path, siteinfo: Path | None, language: str | None = None
) -> Site:
    """The rules of the wiki that `dump` was exported from, for the knowledge base `name`."""
    code = language or _language_of(header, name, dump)
    lang, base = _WRITTEN_IN.get(code, code), header.findtext(".//{*}base") or ""
    article_url = _article_url(base, name)
    namespaces: dict[str, int] = {}
    for name, aliases in DEFAULT_NAMESPACES.items():
        namespaces |= dict.fromkeys([name, *aliases], _CANONICAL_NUMBERS.get(name, _ANOTHER_NAMESPACE))
    for name, about in NAMESPACE_ALIASES.get(lang, {}).items():
        number = _CANONICAL_NUMBERS.get(about.get("canonical", name), _ANOTHER_NAMESPACE)
        namespaces |= dict.fromkeys([name, *about.get("aliases", ())], number)
    if lang == "zh":
        namespaces["图片"] = FILE_NAMESPACE  # newer than mwconstants
    declared = {
        each.text: int(key)
        for each in header.iterfind(".//{*}namespace")
        if each.text and re.fullmatch(r"-?\d+", key := each.get("key", ""))
    }
    site = Site(
        lang=lang,
        capitalises=header.findtext(".//{*}case") != "case-sensitive",
        namespaces={prefix_key(name): number for name, number in (namespaces | declared).items()},
        content_namespaces={key: name for name, key in declared.items() if key == _LIST_NAMESPACES.get(lang)},
        languages=MORE_LANGUAGES.union(WIKIPEDIA_LANGUAGES),
        interwikis=WIKIMEDIA_PREFIXES if ".wikipedia.org/" in article_url else COMMON_PREFIXES,
        link_trail=_LINK_TRAILS.get(lang, "" if lang in NON_WHITESPACE_LANGUAGES else _ANY_LOWER_CASE),
        article_url=article_url,
        link_prefix=_LINK_PREFIXES.get(lang, ""),
        own_prefix=code,
        # No Wikipedia has the extension, and some of their titles hold "::".
        is_semantic=".wikipedia.org/" not in base,
    )
    try:
        return _with_siteinfo(site, siteinfo) if siteinfo else site
    except (*UNREADABLE, re.error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise LielError(
            f"{siteinfo} is not a whole siteinfo file ({error!r}). Replace or remove it."
        ) from error


def _language_of(header: etree._Element, name: str, dump: Path) -> str:
    """The export's language. Under a Wikipedia's name, it must be that Wikipedia's."""
    # The database name comes first: simplewiki, for one, gives its language as "en".
    code = (header.findtext(".//{*}dbname") or "").removesuffix("wiki").replace("_", "-")
    if code == "be-x-old" and name == "be-tarask":  # its database keeps the old code
        return name
    is_wikipedias = "wikipedia.org" in (header.findtext(".//{*}base") or "wikipedia.org")
    declared = header.get("{http://www.w3.org/XML/1998/namespace}lang", "").lower()
    if not (is_wikipedias and (code == name or code in WIKIPEDIA_LANGUAGES)):
        code = declared if declared in WIKIPEDIA_LANGUAGES else declared.partition("-")[0]
    if name in WIKIPEDIA_LANGUAGES:
        if code not in ("", name):
            raise LielError(
                f"{dump} is a dump in the language '{code}', not '{name}'. "
                f"Build it as '{code}', or give a dump of the '{name}' Wikipedia."
            )
        return name
    if not LANGUAGE_CODE.fullmatch(code):
        raise LielError(f"{dump} does not say what language it is in. Give that with --language.")
    return code


def _article_url(base: str, name: str) -> str:
    """From the address of the main page. Only a web address is taken, since it will be shown as a link."""
    base = re.sub(r"^//|^http://(?=[\w-]+\.wikipedia\.org/)", "https://", base.strip())
    if is_known_wikipedia(name) and (not base or re.match(r"https://[\w-]+\.wikipedia\.org/", base)):
        return wikipedia_url(name)
    return path[0] if (path := _ARTICLE_PATH.match(base)) else ""


def _with_siteinfo(site: Site, path: Path) -> Site:
    with open_unpacked(path) as file:
        query = json.load(file)["query"]
    namespaces, content = dict(site.namespaces), {}
    for each in query["namespaces"].values():
        if each["id"]:
            name = each.get("name") or each["*"]
            namespaces |= dict.fromkeys(map(prefix_key, (name, each.get("canonical", name))), each["id"])
            # The API's older format marks a true flag with an empty string.
            if each.get("content", False) is not False:
                content[each["id"]] = name
    for each in query.get("namespacealiases", ()):
        namespaces[prefix_key(each.get("alias") or each["*"])] = each["id"]
    prefixes = query.get("interwikimap", ())  # only in a reply that someone saved from the API
    trail, prefix = map(query.get("general", {}).get, ("linktrail", "linkprefixcharset"))
    return replace(
        site,
        namespaces=namespaces,
        content_namespaces=content,
        languages=site.languages | {each["prefix"] for each in prefixes if "language" in each},
        interwikis=site.interwikis | {each["prefix"] for each in prefixes},
        link_trail=site.link_trail if trail is None else _trail_character(trail),
        link_prefix=site.link_prefix if prefix is None else _prefix_character(prefix),
    )


def _prefix_character(charset: str) -> str:
    """From the inside of a PCRE class, such as `a-z\\x{0610}`, a class that Python reads."""
    characters = re.sub(r"\\x\{(\w+)\}", lambda code: re.escape(chr(int(code[1], 16))), charset)
    characters = re.sub(rf"\\?[{QUOTATION_MARKS}]", "", characters)
    return re.compile(f"[{characters}]").pattern if characters else ""


def _trail_character(trail: str) -> str:
    """From MediaWiki's `/^([a-z]+)(.*)$/sD`, a pattern for one character of a trail."""
    repeated = re.match(r"/\^\((.+)\+\)\(\.\*\)", trail)
    # Polars, which runs the pattern, has no look-ahead.
    return f"^(?:{re.sub(_LOOK_AHEAD, '', repeated[1])})$" if repeated else ""
