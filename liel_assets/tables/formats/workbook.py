"""Excel's and OpenDocument's workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from liel_assets.tables.errors import MissingColumnError, TableError
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.header import HEADER_WITHIN_ROWS, find_header
from liel_assets.tables.row_batch import RowBatch, as_text


class WorkbookReader(TableReader):
    """The table is the first sheet with the required columns. Cells are text, since a column may mix types."""

    def _read_header(self) -> None:
        errors = []
        with self._open() as workbook:
            sheets = sorted(
                workbook.sheets_metadata, key=lambda each: each.visible != SheetVisibleEnum.Visible
            )
            for sheet in sheets:
                top = list(islice(_cells(_load(workbook, sheet.name)), HEADER_WITHIN_ROWS))
                _, row, header = find_header({"": top}, self._required, self._wanted)
                try:
                    self._choose(header, row)
                except MissingColumnError as error:
                    errors.append(f"{error.args[2]} That is the sheet {sheet.name!r}.")
                else:
                    self._sheet = sheet.name
                    return
        raise MissingColumnError(self.path, None, " Likewise, ".join(errors[:5]) or "it has no sheet.")

    def _batches(self, characters: int, with_empty: bool) -> Iterator[RowBatch]:
        with self._open() as workbook:
            sheet = _load(workbook, self._sheet)
        numbered = islice(enumerate(_cells(sheet), 1), self._header_row, None)
        rows = (
            (number, sum(map(len, cells)), cells)
            for number, cells in numbered
            if with_empty or "".join(cells).strip()
        )
        for batch in self._grouped(rows, self._places(), characters):
            self.share_read = batch.numbers[-1] / (sheet.total_height + 1)
            yield batch

    @contextmanager
    def _open(self) -> Iterator[CalamineWorkbook]:
        try:
            # By its content: a path would be opened by its suffix, which a pipe lacks.
            with self.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
                yield workbook
        except CalamineError as error:
            advice = "Unpack an archive, or save the sheet as CSV UTF-8."
            raise TableError(
                self.path, None, f"this cannot be read as an Excel workbook ({error}). {advice}"
            ) from None


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _cells(sheet: CalamineSheet) -> Iterator[list[str]]:
    return (list(map(as_text, row)) for row in sheet.iter_rows())
