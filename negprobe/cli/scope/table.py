from collections.abc import Sequence

from negprobe.cli.terminal import printable


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Names in the first column, and figures aligned to the right in the others."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        cells = (cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=True))
        print("  ".join([printable(name).ljust(widths[0]), *cells]).rstrip())
