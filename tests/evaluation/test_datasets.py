import codecs
from pathlib import Path

import pytest

from liel_assets.errors import LielError
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.gold import plain_title
from tests.evaluation import samples
from tests.evaluation.samples import write

WRITERS = [samples.jsonl, samples.aida, samples.nif, samples.wned, samples.ratinov]
EXPECTED = [(text, samples.spans(id)) for id, text in samples.TEXTS.items()]


def content(path):
    [dataset] = read_datasets(path)
    return [
        (each.text, [(m.start, m.end, m.entity and plain_title(m.entity)) for m in each.mentions])
        for each in dataset.documents
    ]


def broken(path):
    [dataset] = read_datasets(path)
    return [mention.span for document, mention in dataset.mentions if mention.is_broken(document.text)]


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


@pytest.mark.parametrize("save", WRITERS)
def test_every_format_reads_the_same_from_its_file_and_its_folder(save, tmp_path):
    assert content(save(tmp_path)) == content(tmp_path) == EXPECTED
    assert broken(tmp_path) == []


@pytest.mark.parametrize("save", WRITERS)
def test_a_bom_and_crlf_change_nothing(save, tmp_path):
    save(tmp_path)
    for path in tmp_path.rglob("*"):
        if path.is_file():
            path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert content(tmp_path) == EXPECTED


def test_offsets_that_count_crlf_keep_it(tmp_path):
    edit(samples.wned(tmp_path), "<offset>33<", "<offset>34<")
    edit(tmp_path / "RawText" / "one", "\n", "\r\n")
    assert broken(tmp_path) == []
    assert "\r\n" in content(tmp_path)[0][0]


def test_a_windows_1252_text_keeps_its_offsets_and_is_reported(tmp_path):
    samples.ratinov(tmp_path)
    for path in tmp_path.glob("*/one"):
        path.write_bytes(path.read_bytes().decode().encode("cp1252"))
    assert broken(tmp_path) == []
    assert "not UTF-8" in read_datasets(tmp_path)[0].notes[0]


def test_broken_spans_are_neither_shifted_nor_dropped(tmp_path):
    path = samples.wned(tmp_path)
    edit(path, "<offset>14<", "<offset>15<")
    edit(path, "<offset>10<", "<offset>900<")
    assert broken(path) == [(15, 19), (900, 905)]


@pytest.mark.parametrize(
    ("save", "old", "new", "message"),
    [
        (samples.jsonl, '"id": "two",', '"id": "two"', "line 2: Expecting ',' delimiter"),
        (samples.jsonl, ', "title": "Paris"', "", 'line 2: a mention needs .* "title"'),
        (samples.jsonl, '"start": 0', '"start": "0"', "line 1: a mention needs an integer"),
        (samples.aida, "New\tB\tNew York\tNew_York_\\u0028state\\u0029", "New", "line 7: a token marked I"),
        (samples.aida, "Müller\tB\tMüller\t", "Müller B Müller ", "line 2: .* separated by tabs"),
        (samples.nif, "nif:endIndex 6 ;", "nif:endIndex 6", "line 6: this is not valid Turtle"),
        (samples.nif, '"14"', '"x"', "beginIndex of 'urn:one#14' is 'x'"),
        (samples.nif, "Context <urn:two>", "Context <urn:lost>", "'urn:two#0' has no nif:referenceContext"),
        (samples.wned, "AT&amp;T", "AT&T", "line 5: this is not well-formed XML"),
        (samples.wned, "<length>4</length>", "", "line 5: <annotation> has no length"),
        (samples.wned, '"two"', '"../news.xml"', "line 9: the RawText folder has no file"),
    ],
)
def test_a_broken_file_names_its_line_and_cause(save, old, new, message, tmp_path):
    path = save(tmp_path)
    edit(path, old, new)
    with pytest.raises(LielError, match=f"{path.name}.*{message}"):
        read_datasets(path)


def test_a_broken_ratinov_problem_names_its_line(tmp_path):
    edit(samples.ratinov(tmp_path) / "one", "\t\t14\n", "\t\tfourteen\n")
    with pytest.raises(LielError, match="one, line 19: Offset is 'fourteen'"):
        read_datasets(tmp_path)


@pytest.mark.parametrize("save", [samples.jsonl, samples.aida, samples.nif, samples.wned])
def test_a_file_cut_anywhere_is_read_or_refused_without_a_crash(save, tmp_path):
    path = save(tmp_path)
    whole, refused = path.read_bytes(), 0
    for size in range(0, len(whole), 3):
        path.write_bytes(whole[:size])
        try:
            read_datasets(path)
        except LielError:
            refused += 1
    assert refused > 10


def test_other_encodings_are_refused_by_name(tmp_path):
    path = samples.aida(tmp_path)
    path.write_bytes(path.read_bytes().decode().encode("utf-16"))
    with pytest.raises(LielError, match="not UTF-8"):
        read_datasets(path)


@pytest.mark.parametrize("definition", ['"Paris"', 'SYSTEM "RawText/two"'])
def test_xml_entities_are_refused(definition, tmp_path):
    path = samples.wned(tmp_path)
    edit(path, "<news.", f"<!DOCTYPE news [<!ENTITY e {definition}>]>\n<news.")
    edit(path, "<wikiName>Paris", "<wikiName>&e;")
    with pytest.raises(LielError, match="DOCTYPE"):
        read_datasets(path)


def test_a_folder_must_hold_exactly_one_dataset(tmp_path):
    write(tmp_path / "README", "Nothing here.")
    with pytest.raises(LielError, match="no file in it starts like"):
        read_datasets(tmp_path)
    samples.aida(tmp_path), samples.nif(tmp_path)
    with pytest.raises(LielError, match=r"2 datasets \(news.tsv, news.ttl\)"):
        read_datasets(tmp_path)


def test_aida_splits_are_datasets_of_their_own(tmp_path):
    ids = ["1 EU", "2 Rare", "947testa CRICKET", "1163testb SOCCER", "1164testb RUGBY"]
    path = write(tmp_path / "aida.tsv", "".join(f"-DOCSTART- ({id})\nEU\tB\tEU\t--NME--\n\n" for id in ids))
    sizes = {each.name: len(each.documents) for each in read_datasets(path)}
    assert sizes == {"aida#train": 2, "aida#testa": 1, "aida#testb": 2}
    assert [each.id for each in read_datasets(tmp_path / "aida.tsv#testb")[0].documents] == ids[3:]
    with pytest.raises(LielError, match="no split 'dev'"):
        read_datasets(tmp_path / "aida.tsv#dev")


def test_nif_identities(tmp_path):
    identities = [
        "<http://de.dbpedia.org/resource/Rom>, <https://es.wikipedia.org/wiki/Roma>",
        "<https://es.wikipedia.org/wiki/AC/DC>",
        "<http://www.wikidata.org/entity/Q90>",
        "<http://fr.dbpedia.org/resource/Lohn>",
    ]
    spans = "".join(
        f"[] nif:referenceContext <urn:s>; nif:beginIndex {at}; nif:endIndex 9; itsrdf:taIdentRef {uris} .\n"
        for at, uris in enumerate(identities)
    )
    contexts = """<urn:whole> nif:isString "Una frase." .
        <urn:s> a nif:Sentence ; nif:isString "Una frase." ; nif:broaderContext <urn:whole> ;
            nif:referenceContext <urn:whole> ; nif:beginIndex 0 ; nif:endIndex 10 .\n"""
    [dataset] = read_datasets(write(tmp_path / "voxel.ttl", samples.NIF_PREFIXES + contexts + spans))
    [document] = dataset.documents
    found = [(each.entity and plain_title(each.entity), each.by_qid) for each in document.mentions]
    assert found == [("Roma", False), ("AC/DC", False), ("Q90", True), (None, False)]
    assert dataset.wiki == "es"
    assert "another wiki" in dataset.notes[0]


SOURCES = {"APW_1.0903": '<DOC id="x">\n<post author="Zed">\n<P>A Parisian in Paris</P>\n</DOC>'}
QUERIES = [("APW_1.0903", "Paris", "E0000001"), ("APW_1.0903", "Zed", "NIL0007")]


@pytest.mark.parametrize(("offsets", "paris"), [(True, 38), (False, 50)])
def test_tac_offsets_count_markup_that_the_linker_does_not_see(offsets, paris, tmp_path):
    [dataset] = read_datasets(samples.tac(tmp_path, SOURCES, QUERIES, {"E0000001": "Paris"}, offsets))
    [document] = dataset.documents
    assert document.text.split() == ["Zed", "A", "Parisian", "in", "Paris"]
    found = [(each.query, each.span, each.entity, each.cluster) for each in document.mentions]
    assert found == [("EL_0", (paris, paris + 5), "E0000001", None), ("EL_1", (27, 30), None, "NIL0007")]
    assert [path.name for path in dataset.tac_kb] == ["kb_part-0001.xml"]


@pytest.mark.parametrize(("lost", "message"), [("*.sgm", "source documents"), ("*.tab", "gold links")])
def test_tac_names_the_part_that_is_missing(lost, message, tmp_path):
    next(samples.tac(tmp_path, SOURCES, QUERIES, {}).rglob(lost)).unlink()
    with pytest.raises(LielError, match=message):
        read_datasets(tmp_path)


@pytest.mark.parametrize(
    ("original", "converted", "documents"),
    [
        ("KORE50.tsv", "en-kore50", 50),
        ("Reuters-128.ttl", "en-reuters-128", 128),
        ("wned", "en-wned-wiki", 10),
    ],
)
def test_released_files_match_their_conversions(original, converted, documents, test_data):
    def links(path):
        # The conversion trims a space from three of Reuters-128's spans.
        return [
            (text, [(s, text[s:e].strip(), title) for s, e, title in spans]) for text, spans in content(path)
        ]

    read = links(test_data / "benchmarks" / "original" / original)
    expected = links(test_data / "benchmarks" / f"{converted}.jsonl")
    assert len(read) == documents
    assert all(document in expected for document in read)


def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path, monkeypatch):
    path, read_bytes = samples.jsonl(tmp_path), Path.read_bytes

    def read_while_saving(self):
        first_line = read_bytes(self).splitlines()[0]
        self.write_bytes(first_line)
        return first_line

    monkeypatch.setattr(Path, "read_bytes", read_while_saving)
    with pytest.raises(LielError, match="changed while it was read"):
        read_datasets(path)


def test_whole_numbers_may_have_a_point(tmp_path):
    edit(samples.jsonl(tmp_path), '"end": 6,', '"end": 6.0,')
    assert content(tmp_path) == EXPECTED


def test_a_stated_mention_may_spell_its_accents_apart(tmp_path):
    edit(samples.wned(tmp_path), "<mention>Müller", "<mention>Mu\u0308ller")
    assert broken(tmp_path) == []


def test_tacs_links_are_found_after_a_spreadsheet_saved_them(tmp_path):
    samples.tac(tmp_path, {"d": "In Paris."}, [("d", "Paris", "E01")], {})
    write(tmp_path / "eval" / "links.tab", '"EL_0";"E01"\r\n')
    assert content(tmp_path) == [("In Paris.", [(3, 8, "E01")])]
