import csv
from itertools import count

import pytest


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
