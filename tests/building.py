"""Build a language's steps without Dagster, and write small dumps to build from."""

from xml.sax.saxutils import escape, quoteattr

import duckdb

from liel_assets.build import tables
from liel_assets.build.category_pmi import build_category_pmi
from liel_assets.build.database import build_database
from liel_assets.build.index import build_index
from liel_assets.build.language_links import build_entities_and_their_titles
from liel_assets.build.pages import collect_pages, parse_part
from liel_assets.build.prose_links import build_occurrences_and_prose_links
from liel_assets.build.task import Settings, Task
from liel_assets.build.types.step import build_types
from liel_assets.store.publishing import publish
from liel_assets.training.held_out import build_held_out
from liel_assets.training.selection import choose_weights
from liel_assets.wiki.dump_files import find_dump_files
from liel_assets.wiki.side_tables import write_side_tables

STEPS = {
    "entities": build_entities_and_their_titles,
    "redirects": tables.build_redirects,
    "occurrences": build_occurrences_and_prose_links,
    "anchors": tables.build_anchors,
    "links": tables.build_links,
    "categories": tables.build_categories,
    "priors": tables.build_priors,
    "category_pmi": build_category_pmi,
    "types": build_types,
    "database": build_database,
    "index": build_index,
    "held_out": build_held_out,
}


def export_xml(pages, lang="en", namespaces=()):
    """An export of `{title: wikitext}`. A text of "#REDIRECT [[X]]" is a redirect; ids count from 1."""
    declared = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in dict(namespaces).items())
    numbers = {name: key for key, name in dict(namespaces).items()}
    xml = f'<mediawiki xml:lang="{lang}"><siteinfo><dbname>{lang}wiki</dbname>'
    xml += f"<namespaces>{declared}</namespaces></siteinfo>\n"
    for id, (title, text) in enumerate(pages.items(), 1):
        redirect = f"<redirect title={quoteattr(text[12:-2])}/>" if text.startswith("#REDIRECT [[") else ""
        xml += (
            f"<page><title>{escape(title)}</title><ns>{numbers.get(title.partition(':')[0], 0)}</ns><id>{id}</id>"
            f"{redirect}<revision><id>{id}</id><text>{escape(text)}</text></revision></page>\n"
        )
    return xml + "</mediawiki>\n"


class Built:
    """A language built from a dump into `root`, with a folder and facts for each step."""

    def __init__(self, root, lang, dump, **settings):
        self.root, self.lang, self.settings, self.facts = root, lang, Settings(**settings), {}
        files = find_dump_files(dump)
        for number, part in enumerate(files.parts):
            parse_part(
                lang,
                part,
                files.siteinfo,
                self._folder(f"pages/parts/{number:05}"),
                self.settings,
                lambda _: None,
            )
        self.facts["pages"] = collect_pages(Task(lang, root / "pages", {}, self.settings), files.parts)
        write_side_tables(files, self._folder("page_props"))
        self._run_steps()
        self.index, self.held_out, self.database = (
            root / "index",
            root / "held_out",
            root / "database/kb.duckdb",
        )

    @classmethod
    def of(cls, root, pages, lang="en", namespaces=(), **settings):
        root.mkdir(exist_ok=True)
        (root / "dump.xml").write_text(export_xml(pages, lang, namespaces), encoding="utf-8")
        return cls(root, lang, root / "dump.xml", **settings)

    def _run_steps(self):
        inputs = {name: self.root / name for name in ("pages", "page_props")}
        for name, build in STEPS.items():
            self.facts[name] = build(Task(self.lang, self._folder(name), inputs, self.settings))
            inputs[name] = self.root / name

    def query(self, sql):
        with duckdb.connect(self.database, read_only=True) as connection:
            return connection.sql(sql).fetchall()

    def publish(self, home):
        models = self._folder("weights")
        choose_weights(models, index=self.index, held_out=self.held_out, trained=(), incumbent=None)
        return publish(
            home, self.lang, index=self.index, database=self.database, models=models, held_out=self.held_out
        )

    def _folder(self, name):
        (self.root / name).mkdir(parents=True)
        return self.root / name
