"""Catalogues, corrections and labels that are built into releases, and wikis that are not Wikipedias."""

import json
import tomllib

import pytest

from liel_assets import LielError, Linker
from liel_assets.evaluation.gold import text_digest
from liel_assets.store.release import current_release
from tests.building import export_xml
from tests.defs.support import build, configure, liel
from tests.liel_process import as_lines

CATALOGUE = "id,name\n007,Molinos Farrow\n008,Prensa Norvale\n"
TEXT = "Molinos Farrow compró la imprenta de Sevilla."


def write(home, name, content):
    home.mkdir(exist_ok=True)
    (home / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return home / name


def linked(home, name, text=TEXT):
    links = Linker.open(name, home).link(text)
    return {link.text: link.entity_id if link.source == "own" else link.title for link in links}


def test_an_edit_reruns_only_what_reads_it_and_can_be_rolled_back(spanish):
    entities, fixes = (
        write(spanish, "own.csv", CATALOGUE),
        write(spanish, "fixes.csv", "text,entity\nla imprenta,008\n"),
    )
    options = ("es", "--kb-only", "--entities", f"es={entities}", "--corrections", f"es={fixes}")
    assert build(spanish, *options) == {"es/catalogue", "es/corrections", "es/publish"}
    assert 'entities = ["own.csv"]' in (spanish / "liel.toml").read_text()
    first = {"Molinos Farrow": "007", "la imprenta": "008", "Sevilla": "Sevilla"}
    assert linked(spanish, "es") == first
    assert build(spanish, "--kb-only") == set()

    fixes.write_text("text,entity\nSevilla,\n")
    assert build(spanish, "--kb-only") == {"es/corrections", "es/publish"}
    assert linked(spanish, "es") == {"Molinos Farrow": "007"}
    liel(spanish, "rollback", "es")
    build(spanish, "--kb-only")
    assert linked(spanish, "es") == first

    configure(spanish, "es", entities=None, corrections=None)
    build(spanish, "--kb-only")
    assert not current_release(spanish, "es").own.exists()
    assert linked(spanish, "es")["Sevilla"] == "Sevilla"


def test_several_corrections_files_all_apply_and_the_later_wins(spanish):
    first = write(spanish, "a.csv", "text,entity\nla imprenta,Madrid\nMolinos Farrow,Madrid\n")
    second = write(spanish, "b.csv", "text,entity,kb\nla imprenta,Argentina,es\nMolinos Farrow,Omaha,en\n")
    build(spanish, "es", "--kb-only", "--corrections", first, "--corrections", second)
    assert 'corrections = ["a.csv", "b.csv"]' in (spanish / "liel.toml").read_text()
    assert linked(spanish, "es").items() >= {("Molinos Farrow", "Madrid"), ("la imprenta", "Argentina")}


def test_a_catalogue_alone_is_built_checked_and_shipped(tmp_path):
    home = tmp_path / "home"
    entities = write(
        tmp_path, "own.csv", CATALOGUE + "".join(f"x{number},Firma {number}\n" for number in range(30))
    )
    assert {"crm/catalogue", "crm/publish"} <= build(home, "crm", "--entities", entities, "--language", "es")
    assert not (home / "downloads").exists()
    assert (Linker.open("crm", home).lang, linked(home, "crm")) == ("es", {"Molinos Farrow": "007"})
    assert "32 own entities" in liel(home, "status").stdout

    entities.write_text(CATALOGUE)
    assert "went from 32" in liel(home, "build", fails=True).output
    liel(home, "export", "crm", tmp_path / "crm.liel")
    entities.unlink()
    liel(tmp_path / "other", "import", tmp_path / "crm.liel")
    assert linked(tmp_path / "other", "crm", "La Firma 7.") == {"Firma 7": "x7"}


def test_the_columns_of_a_listing_are_kept_in_liel_toml(tmp_path):
    home = tmp_path / "home"
    listing = write(
        home, "own.csv", "Symbol,Firm,Brand,Population\nMF,Molinos Farrow,Harinol,5\nA footer,,,\n"
    )
    assert "--entity-column name=" in liel(home, "build", "crm", "--entities", listing, fails=True).output
    said = liel(home, "build", "crm", "--entities", listing, "--entity-column", "name=Firm").output
    assert (said.count("'Population'"), said.count("1 row(s) have no name")) == (1, 1)
    assert linked(home, "crm") == {"Molinos Farrow": "Molinos Farrow"}

    columns = [
        f"--entity-column={each}" for each in ("name=Firm", "id=Symbol", "aliases=Brand", "aliases=Symbol")
    ]
    assert "crm/publish" in build(home, "crm", *columns, "--language", "es")
    kept = tomllib.loads((home / "liel.toml").read_text())["languages"]["crm"]
    assert kept["entity_columns"] == {"id": "Symbol", "name": "Firm", "aliases": ["Brand", "Symbol"]}
    assert (kept["language"], linked(home, "crm", "Compramos Harinol.")) == ("es", {"Harinol": "MF"})
    assert build(home, "crm", "--entities", listing) == set()


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--entities", "id,name\n1,A\n1,B\n", "bad, row 3: the id '1'"),
        ("--entities", b"PK\x03\x04", "Excel workbook"),
        ("--corrections", "text,entity\nx,Sevilla\ny,Nadie\n", "bad, row 3: 'Nadie' is neither"),
        (
            "--labels",
            '\n{"text": "x", "mentions": [{"start": 0, "end": 1, "entity_id": "9"}]}',
            "bad, line 2: '9' is",
        ),
    ],
)
def test_a_bad_file_changes_nothing(spanish, option, content, message):
    before = (spanish / "liel.toml").read_bytes(), current_release(spanish, "es")
    result = liel(spanish, "build", "--kb-only", option, f"es={write(spanish, 'bad', content)}", fails=True)
    assert message in result.output
    assert ((spanish / "liel.toml").read_bytes(), current_release(spanish, "es")) == before


def fandom(home, pages):
    xml = export_xml(pages, "es").replace(
        "<dbname>eswiki</dbname>",
        "<dbname>saga</dbname><base>https://saga.example.org/es/wiki/Portada</base>",
    )
    return write(home, "saga.xml", xml)


PAGES = {
    "Zorvath": "Un rey de [[Quelmora]].",
    "Quelmora": "El reino de [[Zorvath]] y [[Isla Brin]].",
    "Isla Brin": "Está en [[Quelmora]].",
}


def test_another_wiki_stands_beside_the_wikipedia_of_its_language(spanish):
    build(spanish, "--dump", f"saga2={fandom(spanish, PAGES)}")
    linker = Linker.open("saga2", spanish)
    result = linker.link("Isla Brin", [(0, 9)])
    assert (linker.lang, result.kb, result[0].url) == (
        "es",
        "saga2",
        "https://saga.example.org/es/wiki/Isla_Brin",
    )
    assert Linker.open("es", spanish).entity("Sevilla").url == "https://es.wikipedia.org/wiki/Sevilla"
    assert list(Linker.open("auto", spanish).linkers) == ["es"]
    assert "saga2" in liel(spanish, "status").stdout


def test_a_name_of_the_users_is_never_downloaded(tmp_path):
    assert "give it a dump or entities" in liel(tmp_path, "build", "starwars", fails=True).output
    assert not (tmp_path / "liel.toml").exists()
    with pytest.raises(LielError, match="not built"):
        Linker.open("starwars", tmp_path)


def test_corrections_follow_a_renamed_entity_and_report_one_that_is_gone(tmp_path):
    fixes = write(tmp_path, "fixes.csv", "text,entity\nel rey,Zorvath\nla isla,Isla Brin\n")
    build(tmp_path, "--kb-only", "--dump", f"saga={fandom(tmp_path, PAGES)}", "--corrections", fixes)
    assert linked(tmp_path, "saga", "el rey y la isla") == {"el rey": "Zorvath", "la isla": "Isla Brin"}
    renamed = {
        "Zorvath I": PAGES["Zorvath"],
        "Zorvath": "#REDIRECT [[Zorvath I]]",
        "Quelmora": PAGES["Quelmora"],
    }
    fandom(tmp_path, renamed)
    assert (
        "gone, so their texts are not linked: Isla Brin (row 3)"
        in liel(tmp_path, "build", "--kb-only", "--accept-drop").output
    )
    assert linked(tmp_path, "saga", "el rey y la isla") == {"el rey": "Zorvath I"}
    assert "Isla Brin (row 3)" in liel(tmp_path, "status").stdout


def labelled(number, *mentions):
    text, spans = f"Nota {'x' * number}: ", []
    for name, fields in mentions:
        spans.append({"start": len(text), "end": len(text) + len(name), **fields})
        text += f"{name} y también "
    return {"text": text, "mentions": spans}


def test_labels_teach_names_of_own_and_wiki_entities(spanish):
    mentions = (("la harinera", {"entity_id": "007"}), ("Híspalis", {"title": "Sevilla", "entity_id": "1"}))
    labels = write(spanish, "labels.jsonl", as_lines(labelled(number, *mentions) for number in range(10)))
    entities = write(spanish, "own.csv", CATALOGUE)
    output = liel(spanish, "build", "es", "--kb-only", "--entities", entities, "--labels", labels).output
    assert "On 2 held-out documents, accuracy went from 0.0% to 100.0%" in output
    expected = {"Híspalis": "Sevilla", "la harinera": "007", "Prensa Norvale": "008", "Madrid": "Madrid"}
    assert linked(spanish, "es", "En Híspalis está la harinera, y Prensa Norvale en Madrid.") == expected
    assert (
        "10 of its 10 documents are among the labels"
        in liel(spanish, "evaluate", "--lang", "es", labels).output
    )


def test_labels_that_score_worse_are_not_used(tmp_path):
    entities = write(tmp_path, "own.csv", CATALOGUE)
    documents = [labelled(number, ("Molinos Farrow", {"entity_id": "008"})) for number in range(10)]
    for held_out in sorted(documents, key=lambda each: text_digest(each["text"]))[4::5]:
        held_out["mentions"][0]["entity_id"] = "007"
    labels = write(tmp_path, "labels.jsonl", as_lines(documents))
    output = liel(tmp_path, "build", "crm", "--entities", entities, "--labels", labels).output
    assert "from 100.0% to 0.0%" in output
    assert "the labels are not used" in output
    assert linked(tmp_path, "crm") == {"Molinos Farrow": "007"}


def test_fifty_labelled_documents_help_with_diseases(test_data, tmp_path):
    folder = test_data / "catalogue"
    fifty = b"".join((folder / "ncbi-train.jsonl").read_bytes().splitlines(keepends=True)[:50])
    build(
        tmp_path,
        "diseases",
        "--entities",
        folder / "medic.csv",
        "--labels",
        write(tmp_path, "fifty.jsonl", fifty),
    )
    scores = json.loads(
        liel(tmp_path, "evaluate", "--lang", "diseases", folder / "ncbi-dev.jsonl", "--json").stdout
    )
    assert scores["in_kb_accuracy"] > 0.85


def test_a_release_keeps_the_named_fields_and_no_other_column(tmp_path):
    home = tmp_path / "home"
    listing = write(tmp_path, "own.csv", "name,Sector,Owner\nMolinos Farrow,Milling,Quiverly\n")
    assert (
        "no column 'Secter'"
        in liel(home, "build", "crm", "--entities", listing, "--entity-field", "Secter", fails=True).output
    )
    build(home, "crm", "--entities", listing, "--entity-field", "Sector")
    liel(home, "export", "crm", tmp_path / "crm.liel")
    listing.unlink()
    liel(tmp_path / "elsewhere", "import", tmp_path / "crm.liel")
    for asked, name in (((), "Sector"), (["sector"], "sector")):
        (link,) = Linker.open("crm", tmp_path / "elsewhere", entity_fields=asked).link(TEXT)
        assert link.fields == {name: "Milling"}
    with pytest.raises(
        LielError, match=r"no entity has the field 'Owner'.*Sector.*liel build --entity-field"
    ):
        Linker.open("crm", home, entity_fields="Owner")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Milling" in stored and b"quiverly" not in stored.lower()
