"""Figures as text, and tables of them. An unknown figure is the empty string."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean


def rounded(value: float | None, unit: str = "") -> str:
    """Three significant digits, and two decimals below 1 unless that would show nothing."""
    if value is None:
        return ""
    if 0 < value < 0.005:
        return f"{value:.{-math.floor(math.log10(value))}f}{unit}"
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}{unit}"


def factor(value: float | None) -> str:
    return rounded(value, "x")


def duration(us: float | None) -> str:
    if us is None or us < 999.5:
        return rounded(us, " µs")
    return rounded(us / 1e3, " ms") if us < 999.5e3 else rounded(us / 1e6, " s")


def mean(values: Iterable[float | None]) -> float | None:
    """The geometric mean of those that are known."""
    known = [value for value in values if value]
    return geometric_mean(known) if known else None


@dataclass(frozen=True)
class Table:
    """A heading that starts with < is that of a column of words, which is aligned left."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def names(self) -> list[str]:
        return [heading.removeprefix("<") for heading in self.headings]

    @property
    def left(self) -> list[bool]:
        return [heading.startswith("<") for heading in self.headings]

    def trimmed(self) -> "Table":
        """Without the columns that are empty."""
        kept = [n for n in range(len(self.headings)) if any(row[n] for row in self.rows)]
        return Table([self.headings[n] for n in kept], [[row[n] for n in kept] for row in self.rows])

    def markdown(self) -> str:
        rule = ["---" if left else "--:" for left in self.left]
        return "\n".join(f"| {' | '.join(row)} |" for row in (self.names, rule, *self.rows))

    def plain(self) -> str:
        lines = [self.names, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        layout = "  ".join(
            f"{{:{'<' if left else '>'}{n}}}" for left, n in zip(self.left, widths, strict=True)
        )
        return "\n".join(layout.format(*line).rstrip() for line in lines)
