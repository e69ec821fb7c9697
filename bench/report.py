"""Lays measurements out as a Markdown table."""

from bench.programs import Measurement

HEADER = "| Job | Program | From the file | In memory | RMSE | Peak MB |\n|---|---|--:|--:|--:|--:|"


def format_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.2f} ms"


def format_row(job_name: str, measurement: Measurement, baseline: Measurement | None = None) -> str:
    """With a baseline, each time is followed by its ratio to the baseline's."""
    from_file = format_seconds(measurement.seconds_from_file)
    in_memory = format_seconds(measurement.seconds_in_memory)
    if baseline:
        from_file += f" ({measurement.seconds_from_file / baseline.seconds_from_file:.1f}x)"
        in_memory += f" ({measurement.seconds_in_memory / baseline.seconds_in_memory:.1f}x)"
    return (
        f"| {job_name} | {measurement.program} | {from_file} | {in_memory} "
        f"| {measurement.rmse:.4f} | {measurement.peak_megabytes:.0f} |"
    )


def format_front(front: str, seconds: float, library: Measurement) -> str:
    ratio = seconds / library.seconds_in_memory
    return f"|  | through {front} |  | {format_seconds(seconds)} ({ratio:.2f}x) |  |  |"
