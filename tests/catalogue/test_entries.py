import pytest

from liel_assets import LielError
from liel_assets.catalogue.entries import Entry, read_entries


def read(tmp_path, *contents):
    paths = [tmp_path / f"own{number}.csv" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content.encode())
    return read_entries(paths)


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
        (["id,title\n1,A\n"], "own0.csv, row 1: there is no column 'name'"),
        (["id,name\n1,A\n\n1,B\n"], "own0.csv, row 4: the id '1' is also that of row 2. Give"),
        (
            ["id,name\n1,A\n", "id,name\n1,B\n"],
            "own1.csv, row 2: the id '1' is also that of row 2 of .*own0.csv",
        ),
        (["id,name\n1,\n"], "row 2: `name` is empty"),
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
