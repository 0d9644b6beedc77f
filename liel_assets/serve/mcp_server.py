"""Three tools for assistants, over the Model Context Protocol. The work runs where that of HTTP does."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from liel_assets import __version__
from liel_assets.serve import briefs
from liel_assets.serve.briefs import Brief
from liel_assets.serve.jobs import MAX_BODY_BYTES
from liel_assets.serve.matching import MatchJob
from liel_assets.serve.refusals import REFUSED, refusal_of
from liel_assets.serve.scheduler import Scheduler
from liel_assets.serve.served import Served
from liel_assets.store.release import AUTO
from liel_assets.tables.wire import MAX_MENTION_CHARACTERS, dump_json

MAX_ITEMS = 100  # in one answer
_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)

Name = Annotated[str, Field(max_length=MAX_MENTION_CHARACTERS)]


def create_server(served: Served, scheduler: Scheduler, default: str | None = None) -> MCPServer:
    """`default` is the knowledge base of the calls that name none."""
    names = served.names()
    server = MCPServer(
        "liel",
        version=__version__,
        instructions=f"Says which entities names stand for. The knowledge bases, for `lang`: {', '.join(names)}.",
        log_level="WARNING",
    )
    for_names = default if default not in (None, AUTO) else served.usual_name()
    for_texts = default or (AUTO if len(served.wikipedias()) > 1 else for_names)

    async def answer(work: Callable[[Served], Brief], size: int = 0) -> CallToolResult:
        try:
            brief = await scheduler.by_size(work, size)
        except REFUSED as error:
            raise ToolError(refusal_of(error).cause) from None
        # The SDK would indent the text, which costs a model half as much again.
        text = TextContent(type="text", text=dump_json(brief).decode())
        return CallToolResult(content=[text], structured_content=brief)

    @server.tool(annotations=_READ_ONLY)
    async def link_text(
        text: Annotated[str, Field(max_length=MAX_BODY_BYTES)],
        lang: str = for_texts,
        limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = 20,
    ) -> CallToolResult:
        """List the people, organizations, places and other named things in a text, the most salient first.

        Each has its Wikipedia `title`, or an `id` in the user's catalogue, and the probability that this is right as
        its `score`. A null title means that it is unknown.
        """
        return await answer(partial(briefs.of_text, lang, text, limit), len(text))

    @server.tool(annotations=_READ_ONLY)
    async def match_names(
        names: Annotated[list[Name], Field(max_length=MAX_ITEMS)],
        context: Annotated[
            list[Name] | None, Field(description="For each name, words that tell namesakes apart.")
        ] = None,
        types: list[Literal["person", "organization", "place", "other"]] | None = None,
        lang: str = for_names,
    ) -> CallToolResult:
        """Match names, such as a column of companies or countries, to entities, whatever their case and typos.

        There is one match for each name, in order. Its `title` is null if nothing fits, and a doubtful one lists other
        `candidates`.
        """
        job = MatchJob(lang, names, context, {"top": 3, "types": types})
        return await answer(partial(briefs.of_names, job), job.size)

    @server.tool(annotations=_READ_ONLY)
    async def look_up_entity(name: Name, lang: str = for_names) -> CallToolResult:
        """Describe an entity, given its exact title, its `id` in the user's catalogue or its Wikidata id."""
        return await answer(partial(briefs.of_entity, lang, name))

    return server
