"""Facts about the entity come back with each link, in every interface, and no other column does."""

import json
import pickle

import polars as pl
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from liel_assets import LielError, Linker, sample, to_frame
from liel_assets.cli import main
from tests.liel_process import serving

TEXT = "Farrow Mills moved from Omaha after the Civil War."
COLUMNS = {"name": "Security Name", "id": "Symbol"}
FIELDS = ["sector", "latitude", "description"]
FLAGS = [
    f"--entities={sample.COMPANIES}",
    *(f"--entity-column={role}={column}" for role, column in COLUMNS.items()),
    *(f"--entity-field={name}" for name in FIELDS),
]


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.open(
        "en", sample_home, entities=sample.COMPANIES, entity_columns=COLUMNS, entity_fields=FIELDS
    )


def test_each_link_and_entity_has_what_its_source_knows(linker):
    mills, omaha, war = pickle.loads(pickle.dumps(linker)).link(TEXT)
    assert mills.fields == {"sector": "Food", "latitude": None, "description": None}
    assert omaha.fields == {
        "sector": None,
        "latitude": 41.26,
        "description": linker.entity("Omaha").description,
    }
    assert war.fields["latitude"] is None and "was fought" in war.fields["description"]
    assert (linker.own_entity("FRWM").fields, linker.entity("Omaha").fields) == (mills.fields, omaha.fields)
    assert linker.link("Zzyzx Qua", [(0, 9)])[0].fields == dict.fromkeys(FIELDS)


def test_the_entities_of_a_document_and_matched_cells_have_them_too(linker):
    linked = linker.link(TEXT, about=True)
    assert {each.text: each.to_dict()["fields"] for each in linked.about} == {
        each.text: each.fields for each in linked
    }
    assert set(to_frame([linked], about=True)["sector"]) == {"Food", None}
    assert [link.fields["sector"] for link in linker.match(["Farrow Mills", None])] == ["Food", None]


def test_without_the_option_there_are_no_fields(sample_home):
    (link,) = Linker.open("en", sample_home).link("Omaha")
    assert link.fields is None and "fields" not in link.to_dict()


def test_an_entry_takes_what_it_lacks_from_its_article(sample_home, tmp_path):
    path = tmp_path / "own.csv"
    path.write_text('name;same_as;Latitude\nOur depot;Omaha;\nOur plant;Detroit;"1,5"\n')
    linker = Linker.open("auto", sample_home, entities=path, entity_fields=["latitude", "longitude"])
    links = linker.link("We drove from Omaha to the city of Detroit.")
    assert [tuple(link.fields.values()) for link in links] == [(41.26, -95.94), (1.5, -83.05)]
    path.write_text("name,latitude\nOur depot,north\n")
    with pytest.raises(LielError, match="row 2: `latitude` is 'north'"):
        Linker.open(entities=path, wiki=False, entity_fields="latitude")


def test_a_table_has_a_column_of_one_type_for_each(tmp_path):
    own = {
        "name": ["Farrow Mills", "Norvale"],
        "staff": [None, 12],
        "type": ["company", None],
        "zip": ["007", None],
    }
    pl.DataFrame(own).write_parquet(tmp_path / "own.parquet")
    linker = Linker.open(
        entities=tmp_path / "own.parquet", wiki=False, entity_fields=["staff", "type", "zip"]
    )
    texts = pl.DataFrame({"text": ["We paid Farrow Mills.", "We paid Norvale."], "ZIP": ["a", "b"]})
    links = linker.link_frame(texts, keep=["zip"])
    rows = [("a", None, "company", "007"), ("b", 12, None, None)]
    assert links.select("input_ZIP", "staff", "field_type", "zip").rows() == rows
    assert linker.link_frame(texts.clear(), keep=["zip"]).schema == links.schema
    assert linker.link_frame(texts.to_pandas())["zip"][0] == "007"
    assert to_frame(linker.link_many(texts["text"]))["staff"].to_list() == [None, 12]

    texts.head(1).write_csv(tmp_path / "in.csv")
    flags = [f"--entities={tmp_path}/own.parquet", *(f"--entity-field={name}" for name in linker.fields)]
    arguments = [
        "link",
        "--no-wiki",
        *flags,
        f"{tmp_path}/in.csv",
        "--keep=zip",
        f"--output={tmp_path}/out.parquet",
    ]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert pl.from_arrow(pq.read_table(tmp_path / "out.parquet")).equals(links.head(1))
    assert pq.read_schema(tmp_path / "out.parquet").field("staff").type == "int64"


def test_every_interface_gives_the_same(linker, sample_home):
    expected = linker.link(TEXT).to_dict()["mentions"]
    done = CliRunner().invoke(main, ["link", f"--home={sample_home}", "--lang=en", *FLAGS], TEXT)
    assert json.loads(done.stdout)["mentions"] == expected
    with serving(sample_home, *FLAGS) as client:
        assert client.post("/link", json={"lang": "en", "text": TEXT}).json()["mentions"] == expected
        assert (
            client.get("/entity", params={"lang": "en", "id": "FRWM"}).json()["fields"]
            == expected[0]["fields"]
        )
    nlp = pytest.importorskip("spacy").blank("en")
    own = {"entities": str(sample.COMPANIES), "entity_columns": COLUMNS, "entity_fields": FIELDS}
    nlp.add_pipe("liel", config={"home": str(sample_home), **own})
    assert [each._.liel for each in nlp(TEXT).ents] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entity_fields": "Sector"}, "no entity has the field 'Sector'.*description, latitude, longitude"),
        (
            {"entity_fields": "Secter", "entities": sample.COMPANIES, "entity_columns": COLUMNS},
            "no column 'Secter'. Its columns are 'Symbol'",
        ),
        ({"entity_fields": "latitude", "entities": sample.CATALOGUE, "wiki": False}, "no column 'latitude'"),
    ],
)
def test_a_field_that_nothing_has_is_refused(sample_home, options, message):
    with pytest.raises(LielError, match=message):
        Linker.open("en" if options.get("wiki", True) else None, sample_home, **options)
