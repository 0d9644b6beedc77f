"""Markdown tables that print each row as soon as it is measured."""

Cell = str | int | float


class Table:
    def __init__(self, title: str, *columns: str) -> None:
        print(f"\n### {title}\n")
        self.add(*columns)
        print("|---" * len(columns) + "|", flush=True)

    def add(self, *cells: Cell) -> None:
        print("| " + " | ".join(map(_format, cells)) + " |", flush=True)


def note(text: str) -> None:
    print(f"\n{text}", flush=True)


def _format(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int) or abs(cell) >= 100:
        return f"{cell:,.0f}"
    return f"{cell:.1f}" if abs(cell) >= 10 else f"{cell:.2f}"
