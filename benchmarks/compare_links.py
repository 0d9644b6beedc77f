"""Compare the article links that liel finds in a dump's first pages with those of mwparserfromhell.

    python benchmarks/compare_links.py --lang en enwiki-pages-articles.xml.bz2

Both sides turn targets into titles with liel's rules, so this checks which brackets are links and what they
show. Each difference is put down to a cause, and those without one are printed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
import mwparserfromhell
from mwparserfromhell.wikicode import Wikicode

from liel_assets.wiki.export import open_export, parse_chunk
from liel_assets.wiki.site import Site
from liel_assets.wiki.siteinfo import read_site
from liel_assets.wiki.titles import LinkKind, parse_target
from liel_assets.wiki.wikitext.parser import WikitextParser
from liel_assets.wiki.wikitext.wrappers import Unwrapper

UNEXPLAINED = "unexplained"


def reference_links(code: Wikicode, site: Site) -> Iterator[tuple[str, str, str]]:
    """Each article link's title, its text, and the link as written."""
    for link in code.filter_wikilinks():
        kind, title = parse_target(str(link.title), site)
        if kind == LinkKind.ARTICLE:
            shown = mwparserfromhell.parse(str(link.title if link.text is None else link.text))
            yield title, " ".join(shown.strip_code().split()).removeprefix(":"), str(link)


def titles_in(sources: list[str], site: Site) -> set[str]:
    return {
        parse_target(target, site)[1] for each in sources for target in re.findall(r"\[\[([^\[\]|]+)", each)
    }


def causes(code: Wikicode, site: Site) -> dict[str, set[str]]:
    """For each known cause of a difference, the titles on this page that it could affect."""
    tags = defaultdict(list)
    for tag in code.filter_tags():
        tags[str(tag.tag).lower()].append(str(tag))
    unwrap = Unwrapper(site.lang)
    calls = [str(template) for template in code.filter_templates()]
    wrapped = titles_in([unwrapped for call in calls if (unwrapped := unwrap(call)) != call], site)
    nested = [str(link) for link in code.filter_wikilinks() if link.text and link.text.filter_wikilinks()]
    return {
        "only liel: a template that links": wrapped,
        "only liel: in a gallery or image map": titles_in(tags["gallery"] + tags["imagemap"], site),
        "only mwparserfromhell: in includeonly or a map": titles_in(
            tags["includeonly"] + tags["mapframe"] + tags["maplink"], site
        ),
        "only mwparserfromhell: a link that holds a link": titles_in(nested, site),
    }


def text_cause(ours: str, theirs: str, written: str, page: str) -> str:
    if ours.startswith(theirs) and written + ours[len(theirs) :] in page:
        return "other text: liel adds the link trail or a closing bracket"
    if re.search(r"\{\{|-\{|<br", written, re.IGNORECASE):
        return "other text: a template, variant or line break inside"
    return f"other text: {UNEXPLAINED}"


def compare(page: str, parser: WikitextParser, site: Site) -> Iterator[tuple[str, str]]:
    """An outcome and a description for each link that either side finds."""
    code = mwparserfromhell.parse(page, skip_style_tags=True)
    ours = Counter(parser.parse([page]).links.select("target", "text").iter_rows())
    unmatched = []
    for title, text, written in reference_links(code, site):
        if ours[title, text]:
            ours[title, text] -= 1
            yield "same title and text", written
        else:
            unmatched.append((title, text, written))
    left, known = list(ours.elements()), causes(code, site)

    def cause(side: str, title: str) -> str:
        fitting = (name for name, titles in known.items() if name.startswith(side) and title in titles)
        return next(fitting, f"{side}: {UNEXPLAINED}")

    for title, text, written in unmatched:
        if same := [each for each in left if each[0] == title]:
            closest = max(same, key=lambda each: each[1].startswith(text))
            left.remove(closest)
            yield text_cause(closest[1], text, written, page), f"{written} shows {closest[1]!r}"
        else:
            yield cause("only mwparserfromhell", title), written
    for title, text in left:
        yield cause("only liel", title), f"[[{title}|{text}]]"


@click.command(help=__doc__)
@click.argument("dump", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lang", required=True)
@click.option("--pages", default=300, show_default=True, help="How many articles to compare.")
@click.option("--min-characters", default=0, help="Skip shorter articles.")
def main(dump: Path, lang: str, pages: int, min_characters: int) -> None:
    outcomes: Counter[str] = Counter()
    with open_export(dump) as export:
        site = read_site(export.header, lang, dump, None)
        parser = WikitextParser(site)
        articles = (
            page
            for chunk in export.chunks()
            for page in parse_chunk(chunk)
            if page and not page.namespace and page.redirect is None and len(page.text) >= min_characters
        )
        compared = list(islice(articles, pages))
    for page in compared:
        for outcome, link in compare(page.text, parser, site):
            outcomes[outcome] += 1
            if outcome.endswith(UNEXPLAINED):
                click.echo(f"{page.title}: {outcome}: {link[:160]}", err=True)
    click.echo(f"{len(compared):,} articles, {outcomes.total():,} links")
    for outcome, count in outcomes.most_common():
        click.echo(f"{count:>8,}  {count / outcomes.total():7.2%}  {outcome}")


if __name__ == "__main__":
    main()
