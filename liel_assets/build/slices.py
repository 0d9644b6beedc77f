"""Group more rows than fit in memory, a slice of the keys at a time.

DuckDB spills a large GROUP BY into a few partitions, and runs out of memory when it reads them back.
"""

import shutil

from liel_assets.build.sql import Sql

BYTES_OF_A_ROW = 64  # in DuckDB's hash table


def write_grouped(sql: Sql, name: str, rows: str, key: str, query: str) -> int:
    """`sql.write` for a `query` of the view `slice`, which has all the `rows` with some values of `key`.

    `rows` is counted first, so it should have no filter.
    """
    slices = -(-sql.one(f"SELECT count(*) FROM ({rows})")[0] * BYTES_OF_A_ROW // sql.memory)
    if slices <= 1:
        return sql.write(name, f"WITH slice AS ({rows}) FROM ({query})")
    (folder := sql.spill / name).mkdir(parents=True)
    sql.copy(f"SELECT *, hash({key}) % {slices} AS number FROM ({rows})", folder, "PARTITION_BY number")
    for each in list(folder.iterdir()):
        sql.view("slice", list(each.iterdir()))
        sql.copy(query, folder / f"{each.name}.parquet")
        sql.run("DROP VIEW slice")
        shutil.rmtree(each)
    sql.view(f"{name}_slices", sorted(folder.iterdir()))
    written = sql.write(name, f"FROM {name}_slices")
    shutil.rmtree(folder)
    return written
