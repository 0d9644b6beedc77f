"""Run by test_options.py: add two options and a field in one place each, and find them in every interface."""

import asyncio
import inspect
import json
import sys
from importlib.util import find_spec, module_from_spec
from pathlib import Path


def main(home):
    from click.testing import CliRunner
    from starlette.requests import Request

    from liel_assets import Linker, to_frame
    from liel_assets.cli import main as liel
    from liel_assets.config.collection import Collection
    from liel_assets.serve import routes
    from liel_assets.serve.app import create_app
    from liel_assets.tables.link_rows import arrow_types

    seen = {}

    def spy(function):
        return lambda *arguments, **options: seen.update(options) or function(*arguments, **options)

    def took(**expected):
        assert {name: seen.get(name) for name in expected} == expected, seen
        seen.clear()

    for method in (Linker.link, Linker.link_many, Linker.link_frame):
        assert "most_links" in inspect.signature(method).parameters and "At most so many." in method.__doc__
    assert "dialect" in inspect.signature(Linker.open).parameters
    Linker.link_many, Linker.open = spy(Linker.link_many), spy(Linker.open)

    linked = Linker.open("en", home, dialect="sco").link("Omaha", most_links=3)
    took(dialect="sco", most_links=3)
    assert linked.to_dict()["mentions"][0]["depth"] == 7
    assert to_frame([linked])["depth"].to_list() == [7] and str(arrow_types()["depth"]) == "int64"

    arguments = ["link", "--home", home, "--lang", "en", "--most-links", "3", "--dialect", "SCO"]
    assert json.loads(CliRunner().invoke(liel, arguments, "Omaha").stdout)["mentions"][0]["depth"] == 7
    took(dialect="sco", most_links=3)
    for command in ("serve", "evaluate"):
        assert "--dialect" in CliRunner().invoke(liel, [command, "--help"]).stdout

    class Scheduler:
        async def answer(self, job):
            seen.update(job.options)
            return b""

    messages = [{"type": "http.request", "body": b'{"lang": "en", "text": "a", "most_links": 3}'}]

    async def receive():
        return messages.pop() if messages else await asyncio.Future()

    asyncio.run(
        routes.link(Request({"type": "http", "headers": [], "state": {"scheduler": Scheduler()}}, receive))
    )
    took(most_links=3)
    openapi = create_app(Path(home)).openapi()
    body = openapi["paths"]["/link"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["properties"]["most_links"]["description"] == "At most so many."
    assert "dialect" not in body["properties"]
    assert "depth" in openapi["components"]["schemas"]["Link"]["properties"]

    collection = Collection.model_validate({"path": "a.csv", "lang": "en", "most_links": 3, "dialect": "sco"})
    assert (collection.options["most_links"], collection.opening["dialect"]) == (3, "sco")

    if find_spec("spacy"):
        import spacy

        nlp = spacy.blank("en")
        nlp.add_pipe("liel", config={"home": home, "most_links": 3, "dialect": "sco"})
        assert nlp("Omaha").ents[0]._.liel["depth"] == 7
        took(dialect="sco", most_links=3)


def import_with(name, lines):
    """Import a module as if each of these lines stood before the text that is its key."""
    spec = find_spec(name)
    source = Path(spec.origin).read_text(encoding="utf-8")
    for before, line in lines.items():
        assert source.count(before) == 1
        source = source.replace(before, f"\n    {line}\n{before}")
    sys.modules[name] = module_from_spec(spec)
    exec(source, vars(sys.modules[name]))


if __name__ == "__main__":
    import_with(
        "liel_assets.results",
        {'\n    def to_dict(self) -> dict[str, Any]:\n        """The link': "depth: int = 7"},
    )
    import_with(
        "liel_assets.options",
        {
            "\n    explain: bool": 'most_links: int = option(0, COUNT, "At most so many.")',
            "\n    wiki: bool": 'dialect: str | None = option(None, LANGUAGE, "As spoken there.")',
        },
    )
    main(sys.argv[1])
