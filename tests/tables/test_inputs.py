import gzip
import random
import tracemalloc

import pytest

from liel_assets.errors import DocumentError
from liel_assets.store.changes import FileChangedError
from liel_assets.tables import inputs


@pytest.mark.parametrize("batch_bytes", [1, 2, 7, 1000])
def test_lines_keep_their_numbers_however_they_arrive(tmp_path, monkeypatch, batch_bytes):
    monkeypatch.setattr(inputs, "BATCH_BYTES", batch_bytes)
    path = tmp_path / "documents.jsonl"
    path.write_bytes(b"".join(random.Random(0).choices([b"{}", b"\n", b"\r\n", b" ", "é".encode()], k=400)))
    records = [record for batch in inputs.line_batches([str(path)]) for record in batch]
    lines = enumerate(path.read_bytes().split(b"\n"), 1)
    assert [(each.line, each.data) for each in records] == [(n, line) for n, line in lines if line.strip()]


def test_an_oversized_line_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_DOCUMENT_BYTES", 1_000_000)
    path = tmp_path / "documents.jsonl"
    path.write_bytes(b'"' + b"a" * 20_000_000 + b'"\n"next"\n')
    tracemalloc.start()
    large, following = (record for batch in inputs.line_batches([str(path)]) for record in batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
    assert (following.line, following.parse()) == (2, "next")
    with pytest.raises(DocumentError, match="limit of 1 MB"):
        large.parse()


def test_an_oversized_file_is_refused_rather_than_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_DOCUMENT_BYTES", 10)
    (tmp_path / "fits").write_text("a" * 10)
    (tmp_path / "large").write_text("a" * 11)
    [[fits, large]] = inputs.text_batches([str(tmp_path / "fits"), str(tmp_path / "large")])
    assert fits.parse()["text"] == "a" * 10
    with pytest.raises(DocumentError, match="larger than the limit"):
        large.parse()


def test_a_file_that_is_cut_while_it_is_read_is_refused(tmp_path):
    path = tmp_path / "documents.jsonl"
    path.write_text('{"text": "Omaha"}\n' * 50_000)
    batches = inputs.line_batches([str(path)])
    next(batches)
    path.write_text("")
    with pytest.raises(FileChangedError):
        list(batches)


def test_documents_may_be_compressed(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'"a"\n"b"\n'))
    batches = inputs.line_batches([str(tmp_path / "a.jsonl.gz")])
    assert [record.parse() for batch in batches for record in batch] == ["a", "b"]
