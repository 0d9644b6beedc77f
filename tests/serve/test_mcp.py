"""`liel mcp`, through the SDK's own client."""

import asyncio
import json
import os

import pytest

from liel_assets import sample
from tests.liel_process import LIEL

mcp = pytest.importorskip("mcp")

TEXT = "Omaha lies in Nebraska. Omaha paid Farrow Mills, and Omaha sold cars to Detroit."
CALLS = {
    "text": ("link_text", {"text": TEXT}),
    "long text": ("link_text", {"text": f"{TEXT}\n" * 300, "lang": "en", "limit": 2}),
    "names": ("match_names", {"names": ["usa", "Washington", "asdf", "farrow mills"]}),
    "title": ("look_up_entity", {"name": "Omaha"}),
    "id": ("look_up_entity", {"name": "001"}),
    "no entity": ("look_up_entity", {"name": "Zorblat"}),
    "no language": ("link_text", {"text": TEXT, "lang": "fr"}),
    "too many": ("match_names", {"names": ["usa"] * 101}),
}


@pytest.fixture(scope="module")
def session(sample_home):
    async def talk():
        arguments = [*LIEL[1:], "mcp", "--home", str(sample_home), "--entities", str(sample.CATALOGUE)]
        server = mcp.StdioServerParameters(command=LIEL[0], args=arguments, env=dict(os.environ))
        async with mcp.Client(server) as client:
            results = {name: await client.call_tool(*call) for name, call in CALLS.items()}
            return results | {"tools": (await client.list_tools()).tools}

    return asyncio.run(talk())


def answer(result):
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def test_there_are_three_tools_that_change_nothing(session):
    assert [tool.name for tool in session["tools"]] == ["link_text", "match_names", "look_up_entity"]
    assert all(tool.description and tool.annotations.read_only_hint for tool in session["tools"])


def test_a_text_gets_its_entities_once_each(session):
    entities = answer(session["text"])["entities"]
    assert (entities[0]["title"], entities[0]["mentions"]) == ("Omaha, Nebraska", 3)
    assert [each["id"] for each in entities if "id" in each] == ["001"]
    assert answer(session["long text"])["left_out"] == len(entities) - 2
    assert len(session["long text"].content[0].text) < 400


def test_names_are_matched_in_order_with_rivals_only_where_in_doubt(session):
    usa, washington, junk, own = answer(session["names"])["matches"]
    assert (usa["title"], "candidates" in usa, "candidates" in washington) == ("United States", False, True)
    assert (junk, own["id"]) == ({"text": "asdf", "title": None}, "001")


def test_an_entity_is_looked_up_by_title_or_id(session):
    assert answer(session["title"])["description"].startswith("Omaha is the largest city")
    assert answer(session["id"])["title"] == "Farrow Mills Ltd"


@pytest.mark.parametrize(
    ("call", "cause"),
    [("no entity", "No entity 'Zorblat'"), ("no language", "Built: en"), ("too many", "100")],
)
def test_a_refusal_says_why(session, call, cause):
    assert session[call].is_error and cause in session[call].content[0].text
