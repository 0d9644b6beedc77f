"""The assets that read the dump. Parsed parts are kept, so a killed build resumes and workers can share."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from liel_assets.build.processes import Processes
from liel_assets.build.task import Task
from liel_assets.config.reading import Language
from liel_assets.defs.code_version import code_version
from liel_assets.defs.fingerprints import fingerprint
from liel_assets.defs.guard import Recipe, digest
from liel_assets.defs.nodes import Guarded, Node, Run, Work, occasionally
from liel_assets.defs.sources import dump_files
from liel_assets.errors import LielError
from liel_assets.progress import Facts
from liel_assets.store import folders
from liel_assets.wiki.dump_files import DumpFiles

_PARSER = "liel_assets.build.pages"


@dataclass(frozen=True)
class Pages:
    """A language's `pages` asset. With `parts_are_fresh`, even a forced build takes the parts as they are."""

    language: Language
    parts_are_fresh: bool = False

    @property
    def guarded(self) -> Guarded:
        lang = self.language.code
        return Guarded(f"{lang}/pages", self._build, (_PARSER,), (f"{lang}/dump",), settings=self._settings)

    def node(self) -> Node:
        return self.guarded.node("Every page of the dump, parsed once: titles, words, links and categories.")

    def parts_to_parse(self, run: Run) -> range:
        guarded = self.guarded
        if not run.force and run.outputs.reusable(guarded.key, guarded.recipe(run.outputs)):
            return range(0)
        return range(len(dump_files(run, self.language).parts))

    def parse(
        self, run: Run, files: DumpFiles, number: int, *, force: bool, processes: Processes | None = None
    ) -> Path:
        """The folder of one parsed part."""
        from liel_assets.build.pages import parse_part

        lang, part = self.language.code, files.parts[number]
        content = [fingerprint(path) for path in (part, files.siteinfo) if path]
        key = f"{lang}/.parts/{digest(content)}"
        place = f"part {number + 1} of {len(files.parts)}"

        def build(out: Path) -> Facts:
            run.progress(f"reading {place}, {part.name}")
            return parse_part(
                lang, part, files.siteinfo, out, self.language.settings, occasionally(run.progress), processes
            )

        recipe = Recipe(code_version(_PARSER), self._settings())
        try:
            _, built = run.outputs.update(key, recipe, build, run.progress, force=force)
        except LielError:
            if not self.language.dump:  # fetch it again if it has decayed on disk, for the next build
                dump_files(run, self.language, recheck=True)
            raise
        if not built and not self.parts_are_fresh:
            run.progress(f"keeping {place}, already read")
        return run.outputs.folder(key)

    def _settings(self) -> dict[str, float]:
        return {"held_out_share": self.language.settings.held_out_share}

    def _build(self, work: Work) -> Facts:
        from liel_assets.build.pages import collect_pages

        run, files = work.run, dump_files(work.run, self.language)
        force = run.force and not self.parts_are_fresh
        # Two parts at a time keep the parsers busy while one is being written. On an error the parsers
        # close first, which stops the other part.
        parsers = self.language.settings.parsers
        with ThreadPoolExecutor(min(2, parsers)) as pool, Processes(parsers) as processes:
            parse = partial(self.parse, run, files, force=force, processes=processes)
            parsed = list(pool.map(parse, range(len(files.parts))))
        for number, folder in enumerate(parsed):
            folders.link_folder(folder, work.out / "parts" / f"{number:05}")
        task = Task(self.language.code, work.out, {}, self.language.settings, run.progress)
        facts = collect_pages(task, files.parts)
        for unused in set(parsed[0].parent.iterdir()).difference(parsed):
            folders.remove_folder(unused)
        return facts


def page_props_node(language: Language) -> Node:
    def build(work: Work) -> Facts:
        from liel_assets.wiki.page_props import write_page_props

        return write_page_props(dump_files(work.run, language).page_props, work.out)

    lang = language.code
    guarded = Guarded(f"{lang}/page_props", build, ("liel_assets.wiki.page_props",), (f"{lang}/dump",))
    return guarded.node("Wikidata ids, disambiguation flags and hidden categories, if the dump lists them.")
