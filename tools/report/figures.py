"""Rewrites the published figures: the marked parts of the pages, and the headline chart."""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path

from . import standings
from .charts import lead_chart
from .command import ROOT, start
from .results import BadInput, ladders_of, read_runs
from .sweep import digest
from .tables import machine_table

PAGES = ("docs/performance.md", "docs/polybench.md", "README.md")
CARD = "H100 80GB HBM3"  # that of peers.csv, original.csv and targets.csv


def filled(page: Path, parts: Mapping[str, str]) -> str:
    def replacement(match: re.Match[str]) -> str:
        if match[1] not in parts:
            raise BadInput(f"{page} asks for the figures '{match[1]}'; the choices are {', '.join(parts)}")
        return f"<!-- figures: {match[1]} -->\n\n{parts[match[1]]}\n\n<!-- end -->"

    return re.sub(r"(?s)<!-- figures: (\w+) -->.*?<!-- end -->", replacement, page.read_text("utf-8"))


def sweeps(data: Path) -> str:
    return "\n\n".join(
        f"[{path.name}]({data.name}/{path.name})\n\n```\n{digest(path.read_text('utf-8'))}\n```"
        for path in sorted(data.glob("sweep-*.txt"), reverse=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="make figures", description=__doc__)
    parser.add_argument("results", nargs="*", type=Path, help="default: those that are kept")
    parser.add_argument("--root", type=Path, default=ROOT)
    options = parser.parse_args()
    data = options.root / "docs/performance"
    kept = sorted(data.glob("run-*.json"))
    paths = options.results or kept

    runs = read_runs(paths)
    ladders = ladders_of(runs)
    table = standings.standings_of(ladders, data)
    if not any(standing.us for standing in table):
        raise BadInput("the results hold no time at size standard or large")
    if any(run.once for run in runs):
        raise BadInput("the times of --once include loading the kernels; measure without it")
    gpu = runs[0].machine.gpu
    if CARD not in gpu:
        raise BadInput(f"the outside figures are those of an {CARD}, not of {gpu}; try make report")

    parts = {
        "headline": standings.headline(table),
        "machine": machine_table([run.machine for run in runs]).markdown(),
        "families": standings.families(table),
        "losses": standings.losses(table),
        "problems": standings.problems(table),
        "sweeps": sweeps(data),
        "ladders": standings.every_ladder(ladders),
        "original": standings.beside_original(ladders, data),
    }
    leads = {
        f"size {size}": {s.kernel: s.lead for s in group if s.lead}
        for size, group in standings.by_size(table).items()
    }
    # Nothing is written until all of it is known.
    files = {page: filled(page, parts) for name in PAGES if (page := options.root / name).exists()}
    files[data / "headline.svg"] = lead_chart(
        leads, f"Speed of the best rung over the best outside code, {gpu}"
    )
    files |= {data / f"run-{n:02}.json": path.read_text("utf-8") for n, path in enumerate(paths, 1)}
    for path, text in files.items():
        path.write_text(text, "utf-8")
    for path in set(kept) - set(files):
        path.unlink()
    print(parts["headline"])
    return 0


if __name__ == "__main__":
    start(main)
