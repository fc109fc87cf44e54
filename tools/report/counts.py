"""Sums the CSV of `make explain` by rung."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .text import Table


@dataclass
class Counts:
    requests: int = 0  # of global memory
    sectors: int = 0
    least_sectors: int = 0
    shared_requests: int = 0
    conflicts: int = 0
    faults: list[str] = field(default_factory=list)


def sum_counts(lines: Iterable[str]) -> dict[str, dict[str, Counts]]:
    """By problem, and then by rung."""
    problems: dict[str, dict[str, Counts]] = {}
    for row in csv.DictReader(lines):
        kernel, _, rung = row["rung"].partition("/")
        counts = problems.setdefault(kernel, {}).setdefault(rung, Counts())
        requests, cost, least = int(row["requests"]), int(row["cost"]), int(row["least_cost"])
        if row["kind"].startswith("global "):
            counts.requests += requests
            counts.sectors += cost
            counts.least_sectors += least
        elif row["kind"].startswith("shared "):
            counts.shared_requests += requests
            counts.conflicts += cost - least
        else:
            counts.faults.append(f"{rung}: {row['kind']} at {row['file']}:{row['line']}")
    return problems


def counts_table(rungs: Mapping[str, Counts]) -> Table:
    rows = [
        [rung, *(f"{n:,}" for n in (c.requests, c.sectors, c.least_sectors, c.shared_requests, c.conflicts))]
        for rung, c in rungs.items()
    ]
    return Table(
        ["<rung", "global requests", "sectors", "would hold the data", "shared requests", "bank conflicts"],
        rows,
    )
