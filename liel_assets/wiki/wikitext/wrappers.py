"""Rewrite the templates that only wrap a name, a link or a sign as the wikitext that they stand for."""

import re
from collections.abc import Callable

Parameters = dict[str, str]
Rule = Callable[[Parameters], str]

_MAX_NOWIKI = 500
_NESTING = 4  # a wrapper with templates deeper inside it is left as it is
_PIPE_OR_BRACKET = re.compile(r"\||\[\[|\]\]|\{\{|\}\}|<ref[^<>/]*>|</ref>|<!--|-->|-\{|\}-")
_PARAMETER_NAME = re.compile(r"\s*(\w[\w -]{0,20})=")
# Whatever its name, a template that opens a sentence and holds bold text shows that text.
_OPENING_NAME = re.compile(
    r"\{\{(?<![^\n]\{\{)[^{}\n']{1,80}+('{3,5}+[^{}|\n]{1,120}''')[^{}\n]{0,200}+\}\}(?=[ \xa0]?[^\s{<\['])"
)
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z]+)?")


def _first_of(*patterns: str) -> Rule:
    """The first pattern whose `$parameters` are all given. `?name ` asks for one without showing it."""
    split = [re.split(r"\$(\w+)|\?(\w+) ", pattern) for pattern in patterns]
    forms = [(each[0], list(zip(each[1::3], each[2::3], each[3::3], strict=True))) for each in split]

    def rule(given: Parameters) -> str:
        for text, pieces in forms:
            for shown, needed, following in pieces:
                if (shown or needed) not in given:
                    break
                text += given.get(shown, "") + following
            else:
                return text
        return ""

    return rule


def _ship(prefix: str | None) -> Rule:
    """`{{USS|Iowa|BB-61|6}}`, whose last number chooses the parts shown. `{{ship}}` takes the prefix first."""

    def rule(given: Parameters) -> str:
        values = [given.get(number, "") for number in "1234"]
        kind, name, hull, style = [prefix, *values[:3]] if prefix else values
        bracketed = f" ({hull})" if hull else ""
        title = f"{kind} {name}{bracketed}".strip()
        shown = {"2": name, "3": hull, "4": name + bracketed, "6": f"{kind} {name}"}.get(style)
        return f"[[{title}|{shown or title}]]" if name else ""

    return rule


def _interlanguage(given: Parameters) -> str:
    """`{{ill|Title|de}}`, which older pages write as `{{ill|de|Title}}`."""
    first, second = given.get("1", ""), given.get("2", "")
    language_first = second and _LANGUAGE_CODE.fullmatch(first) and not _LANGUAGE_CODE.fullmatch(second)
    title = second if language_first else first or given.get("en")
    return f"[[{title}|{given.get('lt') or given.get('label') or title}]]" if title else ""


def _untranslated(given: Parameters) -> str:
    """Russian `{{нп|Title|text|en|Foreign}}`, which older pages write as `{{нп|:en:Foreign|Title|text}}`."""
    title, text = ("2", "3") if given.get("1", "").startswith(":") else ("1", "2")
    title = given.get("надо") or given.get(title, "")
    return f"[[{title}|{given.get('текст') or given.get(text) or title}]]" if title else ""


def _country(given: Parameters) -> str:
    """`{{flag|Peru}}`. Only the wiki's own templates know which title a code such as PER stands for."""
    country = given.get("1", "")
    shown = given.get("name", country)
    return shown if len(country) <= 3 and country.isupper() else f"[[{country}|{shown}]]"


def _congressional_district(given: Parameters) -> str:
    """`{{ushr|Ohio|3}}`. A state's postal code gives text but no link."""
    state, number = given.get("1", ""), given.get("2", "")
    ending = "th" if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1:], "th")
    district = f"{state}'s {number + ending if number.isdigit() else 'at-large'} congressional district"
    return f"[[{district}]]" if len(state) > 2 else district


def _see_also(given: Parameters) -> str:
    """A note that points to other articles: links, but no prose."""
    titles = (title for name, title in given.items() if name.isdigit() and "[[" not in title)
    return "{{|" + "".join(f"[[{title}]]" for title in titles) + "}}"


_SHIP_PREFIXES = "USS USNS USCGC USAT HMS HMAS HMCS HMNZS HMT RMS SMS SS MV MS RFA INS"
_RULES: dict[str, Rule] = {
    name: rule
    for names, rule in {
        # Text
        "nowrap|nobr|nobreak|small|smaller|big|larger|em|strong|abbr|tooltip|versalita|smallcaps|sc|aut|"
        "unicode|nowraplinks|noitalic|vanchor|visible anchor|keypress|comment|s|lang-*|nihongo2|"
        "iast|polytonic|not a typo|proper name|flagu|flagathlete|btname|bigger|mvar|var|"
        "val|esd|nts|formatnum|unité|nombre": _first_of("$1", "$text"),
        "sic": _first_of("$1$2", "$1"),
        "lang|langx|langue|llang|script|sort|audio|audio-nohelp": _first_of("$text", "$2"),
        "transl|transliteration|tlit": _first_of("$3", "$2"),
        "nihongo|nihongo4|nihongo foot|nihongo krt|japonais|nihongo-s|нихонго": _first_of("$1", "$3", "$2"),
        "nihongo3": _first_of("$3", "$1"),
        "convert|cvt": _first_of("$1"),
        "circa|c.": _first_of("c. $1", "c."),
        "сс2": _first_of("$1 $2 $3"),
        # Signs
        "ndash|en dash|--": _first_of("–"),
        "mdash|em dash": _first_of("—"),
        "snd|spnd|snds|spaced ndash|spaced en dash": _first_of(" – "),
        "nbsp": _first_of(" "),
        "'": _first_of("&#39;"),
        "'s": _first_of("&#39;s"),
        # Links
        "ill|illm|interlanguage link|interlanguage link multi|link-interwiki|仮リンク": _interlanguage,
        "link-*|le|lj|ilh|internal link helper/*": _first_of("[[$1|$3]]", "[[$1|$d]]", "[[$1]]"),
        "tsl|translink": _first_of("[[$3|$4]]", "[[$3]]", "$4", "$2"),
        "lien": _first_of("[[$fr|$texte]]", "[[$fr]]", "[[$1|$texte]]", "[[$1]]", "[[$trad]]"),
        "нп|нп1|нп2|нп3|нп4|нп5|iw|iw2|не переведено|не переведено 2|не переведено 3|не переведено 4|"
        "не переведено 5|не перекладено": _untranslated,
        "sortname": _first_of("?nolink $1 $2", "[[$3|$1 $2]]", "[[$1 $2 ($dab)|$1 $2]]", "[[$1 $2]]"),
        "nl": _first_of("[[$2, $1|$1 $2]]"),
        "bt-ruslat|bt-rus|annotated link": _first_of("[[$1]]"),
        "flag|flagcountry|flag country|флагификация|bandera2": _country,
        "rws|stnlnk": _first_of("[[$1 railway station ($2)|$1]]", "[[$1 railway station|$1]]"),
        "stn|station": _first_of("[[$1 station ($2)|$1]]", "[[$1 station|$1]]"),
        "city-state|uscity": _first_of("[[$1, $2]]"),
        "fc": _first_of("[[$1 F.C.|$1]]"),
        "dp": _first_of("[[$1 (dwarf planet)|$1]]"),
        "esc|esccnty": _first_of("[[$1 in the Eurovision Song Contest|$1]]"),
        "ushr": _congressional_district,
        "f1": _first_of("[[$1 Formula One World Championship|$1]]"),
        "by|baseball year": _first_of("[[$1 in baseball|$1]]"),
        "mlby|mlb year": _first_of("[[$1 Major League Baseball season|$1]]"),
        "nfly|nfl year": _first_of("[[$1 NFL season|$1]]"),
        "sclass|sclass-|sclass2|sclass2-": _first_of("[[$1-class $2]]"),
        "ship": _ship(None),
        "smu": _ship("SM"),
        **{prefix.lower(): _ship(prefix) for prefix in _SHIP_PREFIXES.split()},
        "main|main article|see also|seealso|further|details|ap|vt|hauptartikel|article détaillé|"
        "основная статья|см. также|主条目|主條目|参见|參見": _see_also,
    }.items()
    for name in names.split("|")
}
# These names mean something else on other wikis.
_ONLY_IN = (
    dict.fromkeys(("nl", "s", "comment"), "ru")
    | dict.fromkeys(("ap", "vt"), "es")
    | dict.fromkeys(("by", "ms", "dp", "fc", "f1", "esc", "station", "sc"), "en")
)


class Unwrapper:
    """Rewrites the wrappers of one wiki. A name that ends in `*` stands for any language code there."""

    def __init__(self, lang: str) -> None:
        names = [name for name in _RULES if _ONLY_IN.get(name, lang) == lang]
        inside = r"[^{}]*+"
        for _ in range(_NESTING):
            inside = rf"[^{{}}]*+(?:\{{\{{{inside}\}}\}}[^{{}}]*+|(?<=-)\{{[^{{}}]*+\}}[^{{}}]*+)*+"
        self._wrapper = re.compile(rf"\{{\{{ *+((?i:{_any_of(names)}))\s*+((?:\||(?<=num):){inside})?\}}\}}")

    def __call__(self, wikitext: str) -> str:
        wikitext = self._wrapper.sub(self._rewrite, wikitext)
        lead_end = wikitext.find("\n==")
        opening = _OPENING_NAME.search(wikitext, 0, len(wikitext) if lead_end < 0 else lead_end)
        if opening is None:
            return wikitext
        return (
            wikitext[: opening.start()] + opening[1] + wikitext[opening.start() :].replace(opening[1], "", 1)
        )

    def _rewrite(self, call: re.Match[str]) -> str:
        before = call.string[max(call.start() - _MAX_NOWIKI, 0) : call.start()]
        name = call[1].lower().replace("_", " ")
        rule = _RULES.get(name) or _RULES.get(re.sub(r"(?<=[-/]).*", "*", name))
        if rule is None or before.rfind("<nowiki>") > before.rfind("</nowiki>"):
            return call[0]
        content = (call[2] or "")[1:]
        given = _parameters(self._wrapper.sub(self._rewrite, content) if "{{" in content else content)
        shown = rule(given)
        # Links in the parameters that do not show are still links.
        hidden = [value for value in given.values() if "[[" in value and value not in shown]
        return shown + "{{|" + "|".join(hidden) + "}}" if hidden or not shown else shown


def _any_of(names: list[str]) -> str:
    """A pattern for these names as a tree of their letters, which fails far sooner than a list of them."""
    branches = []
    for letter in sorted({name[:1] for name in names}, reverse=True):
        rests = [name[1:] for name in names if name[:1] == letter]
        head = {"*": "[a-z]{2,3}(?:-[a-z]+)?", " ": "[ _]"}.get(letter, re.escape(letter))
        branches.append(head + _any_of(rests) if letter else "")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _parameters(content: str) -> Parameters:
    """The parameters that are not empty, by their name or number."""
    given, number = {}, 0
    for part in _split_at_pipes(content):
        if "=" in part and (named := _PARAMETER_NAME.match(part)):
            name, part = named[1].strip(), part[named.end() :]
        else:
            number += 1
            name = str(number)
        if value := part.strip():
            given[name] = value
    return given


def _split_at_pipes(content: str) -> list[str]:
    if "[" not in content and "{" not in content and "<" not in content:
        return content.split("|")
    parts, start, depth = [], 0, 0
    for sign in _PIPE_OR_BRACKET.finditer(content):
        if sign[0] != "|":
            depth = max(depth - 1, 0) if sign[0] in ("]]", "}}", "</ref>", "-->", "}-") else depth + 1
        elif not depth:
            parts.append(content[start : sign.start()])
            start = sign.end()
    return [*parts, content[start:]]
