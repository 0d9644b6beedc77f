"""What this process may use of its machine."""

from functools import cache
from typing import NamedTuple

from liel_assets.compute.parallel import available_cores

_DUCKDB_DEFAULT_SHARE = 0.8


class Limits(NamedTuple):
    """`memory` is in bytes."""

    memory: int
    cores: int


@cache
def limits() -> Limits:
    """DuckDB's defaults follow the limits of a container or a Slurm job, as well as the hardware."""
    import duckdb  # a build with nothing to do goes without

    with duckdb.connect() as connection:
        query = "SELECT parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
        ((memory, cores),) = connection.execute(query).fetchall()
    return Limits(int(memory / _DUCKDB_DEFAULT_SHARE), min(cores, available_cores()))
