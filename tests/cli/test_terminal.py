import click

from liel_assets.cli.terminal import format_document
from liel_assets.results import Candidate, Explanation, Link, LinkedDocument


def table(*links, id=None):
    return click.unstyle(format_document(LinkedDocument(links, id, "", "release"))).splitlines()


def test_columns_line_up_for_wide_and_combining_characters():
    assert table(
        Link(0, 2, "北京", "北京市", None, "Q956", 0.987),
        Link(10, 15, "Jose\u0301", None, None, None, 0.5, cluster="NIL1"),
        Link(20, 26, "Madrid", "Madrid", None, None, 1.0),
    ) == [
        "  0-2  北京    0.99  北京市 (Q956)",
        "10-15  Jose\u0301    0.50  unknown (NIL1)",
        "20-26  Madrid  1.00  Madrid",
    ]


def test_candidates_and_evidence_follow_their_link():
    why = Explanation("B", 0.2, {"name_prior": 2.0, "context": -0.6})
    link = Link(0, 1, "a", "A", None, None, 0.8, None, (Candidate("A", 0.8), Candidate("B", 0.2)), why)
    assert [line.strip() for line in table(link)[1:]] == [
        "1. 0.80  A",
        "2. 0.20  B",
        "beats B (0.20), in log-odds:",
        "+2.00  name prior",
        "-0.60  context",
    ]


def test_no_field_can_control_the_terminal():
    odd = "a\x1b]0;title\x07\r\n\x9b\u202e\ud800"
    link = Link(0, 1, odd, odd, None, odd, 1.0, None, (Candidate(odd, 1.0),), Explanation(odd, 0.0, {"x": 1}))
    lines = table(link, id=odd)
    assert len(lines) == 5
    assert all(line.isprintable() for line in lines)
    assert lines[0] == r"a\x1b]0;title\x07\r\n\x9b\u202e\ud800"
