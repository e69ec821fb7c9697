"""Time Lissom beside its peers and print a Markdown table. docs/performance.md has the method."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from bench.fronts import FRONTS
from bench.jobs import JOBS, Job
from bench.programs import Setup, measure_lissom, start_up_seconds
from bench.race import Peers
from bench.report import Row, format_row, format_table, growth_since, least_ratio, replace_table


def parse_arguments() -> tuple[list[Job], argparse.Namespace]:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", help="run only the jobs whose names have all of these")
    add("--build", type=Path, default=Path("build"), help="the build folder")
    add("--budget", type=float, default=0.3, help="seconds to repeat each timing")
    add("--cap", type=float, default=30, help="seconds after which any run is stopped")
    add("--seed", type=int, default=0, help="of the simulated data")
    add("--no-packages", action="store_true", help="leave out Python, R and Octave")
    add("--reuse", action="store_true", help="take the peers' times from earlier runs")
    add("--write", type=Path, metavar="PAGE", help="replace the table of jobs in this page")
    arguments = parser.parse_args()
    jobs = [job for job in JOBS if set(arguments.words) <= set(job.name.split())]
    if not jobs:
        parser.error("no job matches; the jobs are:\n" + "\n".join(job.name for job in JOBS))
    return jobs, arguments


def main() -> None:
    jobs, arguments = parse_arguments()
    fronts = FRONTS[:2] if arguments.no_packages else FRONTS
    setup = Setup(
        arguments.build.resolve(), arguments.budget, arguments.cap, arguments.seed, fronts
    )
    setup.folder.mkdir(exist_ok=True)
    start_up = start_up_seconds(setup)
    rows: dict[Job, Row] = {}

    # Small jobs first, so that a peer's peak memory is not what a larger job left behind.
    with closing(Peers(setup, arguments.reuse)) as peers:
        for job in sorted(jobs, key=lambda job: max(job.rows, job.points)):
            lissom = measure_lissom(job, setup)
            peer = peers.fastest(job, max(lissom.seconds.values()))
            smaller = [row for row in rows.values() if row.job.topic == job.topic]
            growth = growth_since(smaller[-1] if smaller else None, job, lissom)
            rows[job] = Row(job, lissom, peer, least_ratio(lissom, peer, start_up), growth)
            print(format_row(rows[job]), file=sys.stderr)

    table = format_table(list(rows.values()))
    print(f"\n{table}\nThe command starts in {1e3 * start_up:.1f} ms.")
    if arguments.write:
        replace_table(arguments.write, table)


main()
