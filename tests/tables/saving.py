"""Saving small tables in each format."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter


def save(path, rows):
    """Save a header and rows of text in the format that the name stands for."""
    header, *body = rows
    objects = [dict(zip(header, row, strict=True)) for row in body]
    if path.suffix == ".xlsx":
        return save_workbook(path, {"Sheet": rows})
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(objects), path)
    elif not path.suffix:
        path.mkdir(exist_ok=True)
        for number, part in enumerate((objects[:1], objects[1:])):
            pq.write_table(pa.Table.from_pylist(part), path / f"part-{number}.snappy.parquet")
        for other in ("_SUCCESS", ".part-0.crc", "README.md"):
            (path / other).write_text("")
    else:
        lines = (",".join(f'"{cell}"' for cell in row) for row in rows)
        data = "\n".join(map(json.dumps, objects) if ".jsonl" in path.name else lines).encode()
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def save_workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path
