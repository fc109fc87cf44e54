"""Writes the report: one HTML page that needs no other file."""

# mypy: disable-error-code="import-not-found"
import argparse
import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from . import charts, gather
from .analysis import data_url, render_analysis
from .command import start
from .counts import Counts, counts_table
from .results import BadInput, Ladder, ladders_of, read_runs
from .tables import ladder_table, machine_table, polybench_table
from .text import Table


@dataclass(frozen=True)
class Section:
    title: str
    chart: str | None
    table: Table
    notes: list[str]


def ladder_section(ladder: Ladder) -> Section:
    chart = charts.ladder_chart(ladder) if any(result.us for result in ladder.rungs) else None
    notes = [f"{result.rung}: {result.note}" for result in ladder.rungs if result.note]
    return Section(f"{ladder.first.kernel}, {ladder.first.shape}", chart, ladder_table(ladder), notes)


def count_section(kernel: str, rungs: Mapping[str, Counts]) -> Section:
    chart = charts.sector_chart({rung: counts.sectors for rung, counts in rungs.items()})
    return Section(
        kernel, chart, counts_table(rungs), [f for counts in rungs.values() for f in counts.faults]
    )


def render(results: Sequence[Path], analysis: Path, exercises: str) -> str:
    written = render_analysis(analysis)  # first, since a mistake there should not cost a measurement
    runs = read_runs(results) if results else [gather.measure()]
    ladders = ladders_of(runs)
    timed = any(result.us for run in runs for result in run.results)
    counts = {} if timed else gather.count(ladders)
    rated: dict[str, list[Ladder]] = {}
    for ladder in ladders:
        if any(result.gflop_per_s for result in ladder.rungs):
            rated.setdefault(ladder.first.size, []).append(ladder)

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["svg_url"] = lambda svg: data_url(svg.encode(), "image/svg+xml")
    page = templates.get_template("page.html").render(
        date=datetime.date.today(),
        gpu=runs[0].machine.gpu,
        timed=timed,
        once=any(run.once for run in runs),
        analysis=written,
        exercises=gather.grade(exercises),
        machine=machine_table([run.machine for run in runs]),
        polybench=polybench_table(ladders),
        rooflines=[charts.roofline(group) for group in rated.values()],
        ladders=[ladder_section(ladder) for ladder in ladders],
        counts=[count_section(kernel, rungs) for kernel, rungs in counts.items()],
    )
    return str(page)


def main() -> int:
    parser = argparse.ArgumentParser(prog="make report", description=__doc__)
    parser.add_argument("results", nargs="*", type=Path, help="default: measure now")
    parser.add_argument("--analysis", type=Path, required=True)
    parser.add_argument("--exercises", default="", help="a file, or none; default: grade them now")
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()
    if options.output.suffix not in (".html", ".htm"):  # so that a slip cannot replace the analysis
        raise BadInput(f"REPORT={options.output} must end in .html")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(render(options.results, options.analysis, options.exercises), "utf-8")
    print(f"Wrote {options.output}")
    return 0


if __name__ == "__main__":
    start(main)
