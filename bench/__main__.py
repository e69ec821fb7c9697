"""Time Lissom beside its peers and print a Markdown table."""

import argparse
import tempfile
from pathlib import Path

from bench.jobs import JOBS, Job
from bench.programs import measure_lissom, measure_peer, seconds_through
from bench.report import HEADER, format_front, format_row
from bench.sample import simulate


def run_job(job: Job, build: Path, budget: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sample = simulate(job, Path(folder))
        lissom = measure_lissom(job, sample, build, budget)
        print(format_row(job.name, lissom), flush=True)
        for front in job.fronts:
            seconds = seconds_through(front, job, sample, build, budget)
            print(format_front(front, seconds, lissom), flush=True)
        for peer in job.peers:
            print(format_row("", measure_peer(peer, sample, budget), lissom), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs whose names have all of these")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--budget", type=float, default=1.0, help="seconds to repeat each timing")
    arguments = parser.parse_args()

    jobs = [job for job in JOBS if set(arguments.words) <= set(job.name.split())]
    if not jobs:
        parser.error("no job matches; the jobs are:\n" + "\n".join(job.name for job in JOBS))
    print(HEADER)
    for job in jobs:
        run_job(job, arguments.build.resolve(), arguments.budget)


main()
