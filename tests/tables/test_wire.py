import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from liel_assets.errors import DocumentError
from liel_assets.tables.wire import checked_document, dump_json
from liel_assets.text.decoding import MAX_NESTING, parse_json


def nested(depth):
    return b'{"a": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


def test_nesting_is_refused_just_past_the_limit():
    assert parse_json(nested(MAX_NESTING))
    for depth in (MAX_NESTING + 1, 1_000_000):
        with pytest.raises(DocumentError, match="nested more than 100"):
            parse_json(nested(depth))


def test_brackets_in_text_and_long_lists_are_not_nesting():
    value = {"text": "[{" * 500, "mentions": [{"start": 0, "end": 1}] * 500}
    assert parse_json(json.dumps(value).encode()) == value


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"text": }', "character 10"),
        (b'"caf\xe9"', "Byte 5 is not UTF-8"),
        (b"1" * 5000, "too many digits"),
    ],
)
def test_bad_json_names_the_cause(data, cause):
    with pytest.raises(DocumentError, match=cause):
        parse_json(data)


@settings(derandomize=True)
@given(st.text(st.sampled_from('a\\"é😀\n\x1b\x7f\x85\x9b\u2028\ud83d')))
def test_output_is_one_printable_line_that_reads_back(text):
    line = dump_json({"text": text}).decode()
    assert line.isprintable()
    assert json.loads(line) == {"text": text}


def test_a_mention_has_a_longest_length():
    text = "a" * 2000
    assert checked_document({"text": text, "mentions": [[0, 1000]]}).spans == ((0, 1000),)
    with pytest.raises(DocumentError, match="limit of 1,000"):
        checked_document({"text": text, "mentions": [[0, 1001]]})


def test_numbers_that_json_lacks_are_written_as_null():
    assert dump_json(parse_json(b'{"a": [1e400, NaN, 1.5]}')) == b'{"a": [null, null, 1.5]}'
