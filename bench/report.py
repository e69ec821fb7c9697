"""Lays the measurements out as one Markdown table, the worst row first."""

import re
from dataclasses import dataclass
from math import inf, isinf, isnan, nan
from pathlib import Path

from bench.fronts import FRONTS
from bench.jobs import Job
from bench.programs import Measurement
from bench.race import Result

TITLES = ["Job", "Rows", "Ratio", "Growth", *FRONTS, "MB", "Peer", "Its ms", "Its MB", "Error"]


@dataclass(frozen=True)
class Row:
    job: Job
    lissom: Measurement
    peer: Result | None
    ratio: float
    growth: float


def least_ratio(lissom: Measurement, peer: Result | None, start_up: float) -> float:
    """The peer's time over Lissom's, through the front end for which that is least."""
    if not peer:
        return nan
    return min(
        peer.from_file / max(seconds - start_up, start_up)
        if front == "command"
        else peer.in_memory / seconds
        for front, seconds in lissom.seconds.items()
    )


def growth_since(smaller: Row | None, job: Job, lissom: Measurement) -> float:
    """The time for each row, over that of the next smaller job."""
    if not smaller:
        return nan
    front = "C" if "C" in lissom.seconds and "C" in smaller.lissom.seconds else "command"
    times = lissom.seconds.get(front, inf) / smaller.lissom.seconds.get(front, inf)
    return times * smaller.job.rows / job.rows


def figure(value: float) -> str:
    if isnan(value):
        return ""
    if isinf(value):
        return "stopped"
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def format_row(row: Row) -> str:
    lissom, peer = row.lissom, row.peer
    bound = "" if not peer or peer.finished else "> "
    ratio = bound + figure(row.ratio) if row.ratio else "0"
    cells = [row.job.topic.name, row.job.size, ratio, figure(row.growth)]
    cells += [figure(1e3 * lissom.seconds.get(front, nan)) for front in FRONTS]
    cells.append(figure(lissom.megabytes))
    if peer:
        seconds = peer.from_file if row.job.topic.task == "plot" else peer.in_memory
        cells += [peer.peer, bound + figure(1e3 * seconds), figure(peer.megabytes)]
        cells.append(figure(lissom.rmse / peer.rmse))
    return "| " + " | ".join(cells + [""] * (len(TITLES) - len(cells))) + " |"


def format_table(rows: list[Row]) -> str:
    """Rows with a peer by their ratio, and then the others by their growth."""

    def badness(row: Row) -> tuple[bool, float]:
        return not row.peer, row.ratio if row.peer else 0 if isnan(row.growth) else -row.growth

    rules = ["---" if title in ("Job", "Peer") else "--:" for title in TITLES]
    head = ["| " + " | ".join(TITLES) + " |", "|" + "|".join(rules) + "|"]
    return "\n".join([*head, *map(format_row, sorted(rows, key=badness))]) + "\n"


def replace_table(page: Path, table: str) -> None:
    text, found = re.subn(r"^\| Job \|.*\n(\|.*\n)*", table, page.read_text(), count=1, flags=re.M)
    if not found:
        raise SystemExit(f"{page} has no table of jobs to replace")
    page.write_text(text)
