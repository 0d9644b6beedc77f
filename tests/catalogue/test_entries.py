import pytest

from liel_assets import LielError, OpenOptions
from liel_assets.catalogue.entries import NOT_IN_WIKI, Entry, read_entries


def read(tmp_path, *contents, **columns):
    paths = [tmp_path / f"own{number}.csv" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content.encode())
    return read_entries(paths, OpenOptions(paths, entity_columns=columns).entity_columns)


def test_a_spreadsheets_file_reads_like_a_clean_one(tmp_path):
    saved = (
        "\ufeffOur customers;;;\r\n;;;\r\nID;Name;Aliases;Type\r\n007;Acme;A1| Acme Co |;Company\r\n;;;\r\n"
    )
    assert read(tmp_path, saved) == [Entry("007", "Acme", ("A1", "Acme Co"), type="organization")]


def test_popularity_may_have_commas_that_mean_one_thing(tmp_path):
    entries = read(tmp_path, "id;name;popularity\n1;A;2,5\n2;B;0,125\n3;C;1,200,000\n")
    assert [entry.popularity for entry in entries] == [2.5, 0.125, 1_200_000]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (
            ["1,200.5", "1.200,5", "1 200", "n/a", "1\u202f200,5", "1'200"],
            [1200.5, 1200.5, 1200, 0, 1200.5, 1200],
        ),
        (["1.200", "1e3", "N/A", "-", ""], [1.2, 1000, 0, 0, 0]),
        (["1.200", "950", "1.200.000"], [1200, 950, 1_200_000]),
        (["1,200", "1.200", "12,34,567"], [1200, 1.2, 1_234_567]),
        (["1,200", "35,000", "950"], [1200, 35_000, 950]),
        (["1.250", "35.000", "950"], [1250, 35_000, 950]),
        (["1.255", "35.001", "950"], [1.255, 35.001, 950]),
        (["1,200", "0,5"], [1.2, 0.5]),
        (["１２００．５"], [1200.5]),
    ],
)
def test_popularity_is_read_as_its_column_is_written(tmp_path, cells, numbers):
    rows = "".join(f"{number};A;{cell}\n" for number, cell in enumerate(cells))
    assert [entry.popularity for entry in read(tmp_path, f"id;name;popularity\n{rows}")] == numbers


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,x", "//example.org", "file:///etc"])
def test_only_web_addresses_are_kept(tmp_path, url):
    entries = read(tmp_path, f'id,name,url\n1,A,"{url}"\n2,B,HTTPS://example.org/b\n')
    assert [entry.url for entry in entries] == ["", "HTTPS://example.org/b"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (["id,title\n1,A\n"], "own0.csv, row 1: there is no column 'name'. .*'id', 'title'.* name=title"),
        (["Symbol,Security Name\nA,B\n"], "--entity-column name='Security Name'"),
        (["id,name\n1,A\n\n1,B\n"], "own0.csv, row 4: the id '1' is also that of row 2. Give"),
        (
            ["id,name\n1,A\n", "id,name\n1,B\n"],
            "own1.csv, row 2: the id '1' is also that of row 2 of .*own0.csv",
        ),
        (["id,name\n1,A\n,B\n"], "row 3: `id` is empty"),
        (["id,name\n1,\n"], "it has no entities"),
        (["id,name\n"], "it has no entities"),
        (["id,name,popularity\n1,A,high\n"], "row 2: `popularity` is 'high'"),
        (["id,name,popularity\n1,A,nan\n"], "row 2: `popularity` is 'nan'"),
        (["id;name;popularity\n1;A;1,200\n"], "row 2: `popularity` is '1,200'"),
        ([f"id,name\n1,{'a' * 1001}\n"], "row 2: a name is over the limit"),
        (["PK\x03\x04"], "Excel workbook"),
    ],
)
def test_a_bad_file_names_the_row_and_the_cause(tmp_path, contents, message):
    with pytest.raises(LielError, match=message):
        read(tmp_path, *contents)


LISTING = """Listed today,,,,
Symbol,Security Name,Sector,City,Market Cap
FM,Farrow Mills,Food,Omaha,"1,200.5"
NA,Norvale Air,,Lincoln,
File created at 21:31,,,,all
Total
"""


def test_named_columns_take_their_roles_and_a_footer_is_skipped(tmp_path):
    columns = {"name": "security name", "description": ["Sector", "City"], "popularity": "Market Cap"}
    entries = read(tmp_path, LISTING, id="Symbol", aliases="Symbol", **columns)
    assert entries == [
        Entry("FM", "Farrow Mills", ("FM",), "Food, Omaha", popularity=1200.5),
        Entry("NA", "Norvale Air", ("NA",), "Lincoln"),
    ]
    assert entries.notes == [
        f"{tmp_path}/own0.csv: 2 row(s) have no name, and are skipped. The first is row 5."
    ]


def test_without_an_id_column_a_name_is_an_entity(tmp_path):
    entries = read(tmp_path, "name,aliases,type\nAcme,A1,\nBolt,,\nAcme,A2,company\nBolt,,\n")
    assert entries == [Entry("Acme", "Acme", ("A1", "A2"), type="organization"), Entry("Bolt", "Bolt")]
    assert ["1 row(s) repeat a name" in note for note in entries.notes] == [True]


def test_of_two_rows_of_one_name_the_first_value_holds(tmp_path):
    entries = read(tmp_path, "name,description\nAcme,\nAcme,Anvils\nAcme,Rockets\n")
    assert entries == [Entry("Acme", "Acme", description="Anvils")]


def test_columns_that_look_meant_are_mentioned_and_not_read(tmp_path):
    table = "ticker,name,population,salary,type\nA,Acme,500,9,supplier\n"
    entries = read(tmp_path, table, type="")
    assert entries == [Entry("Acme", "Acme")]
    (note,) = entries.notes
    assert note.endswith("add --entity-column id=ticker --entity-column popularity=population.")
    assert read(tmp_path, table, id="ticker", popularity="").notes == []


def test_each_table_uses_the_named_columns_that_it_has(tmp_path):
    tables = "Symbol,Security\nA,Acme\n", "Symbol,Company\nB,Bolt\n", "id,name\nC,Crane\n"
    entries = read(tmp_path, *tables, id="Symbol", name=["Security", "Company"])
    assert entries == [Entry("A", "Acme"), Entry("B", "Bolt"), Entry("C", "Crane")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"aliases": "Tickr"}, "no column 'Tickr'. Its columns are 'name', 'Ticker'"),
        ({"name": "Tickr"}, "no column 'Tickr'"),
        ({"name": ["name", "Ticker"]}, "only one of 'name' and 'Ticker' can be its `name`"),
        ({"alias": "Ticker"}, "'alias' is not a role. The roles are id, name, aliases"),
        ({"name": 1}, "`entity_columns` must be roles with their columns"),
    ],
)
def test_a_wrong_choice_of_columns_is_refused(tmp_path, columns, message):
    with pytest.raises(LielError, match=message):
        read(tmp_path, "name,Ticker\nAcme,A\n", **columns)


def test_same_as_holds_several_titles_ids_or_addresses(tmp_path):
    cells = [
        "Acme | Q42",
        "-",
        "",
        "https://es.wikipedia.org/wiki/C%C3%B3rdoba|http://www.wikidata.org/entity/Q7",
    ]
    entries = read(tmp_path, "name,same_as\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(cells)))
    assert [entry.same_as for entry in entries] == ["Acme|Q42", NOT_IN_WIKI, "", "Córdoba|Q7"]
    (tmp_path / "own.jsonl").write_text('{"name": "A", "same_as": ["Acme", "Q42"]}\n{"name": null}')
    assert read_entries([tmp_path / "own.jsonl"]) == [Entry("A", "A", same_as="Acme|Q42")]
