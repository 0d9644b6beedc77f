import csv
from itertools import count

import pytest

from liel_assets import Linker


@pytest.fixture
def table(tmp_path):
    """Write rows, the first being the header, to a new CSV file."""
    numbers = count()

    def write(*rows):
        path = tmp_path / f"table-{next(numbers)}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return path

    return write


@pytest.fixture
def opened(sample_home, table):
    def open_with(lang="en", **tables):
        return Linker.open(lang, sample_home, **{name: table(*rows) for name, rows in tables.items()})

    return open_with
