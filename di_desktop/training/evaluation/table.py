"""Figures as Markdown."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines)
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(total, 1):.1%})"
