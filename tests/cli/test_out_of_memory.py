"""Each allocation of the command fails in turn, those of the C library and other libraries too."""

import re
import subprocess
from pathlib import Path

import pytest

FIXED = "--smoother lssvm --bandwidth 0.3 --gamma 9 --interval pointwise"
CALLS = {
    "fit": f"fit data.csv {FIXED} --curve - --residuals out --grid 3",
    "save": f"fit data.csv {FIXED} --save out --json --grid 3",
    "predict": "predict model.json --at data.csv --interval pointwise",
    "groups": "fit dated.csv --by g --bandwidth 2 --gamma 9 --interval none --curve out --grid 3",
    "encoded": f"fit encoded.csv {FIXED} --curve out --grid 3",
}
# iconv_open gives the same error for a module that it could not load as for an unknown name.
CAUSES = re.compile("memory|the encoding '.*' is unknown")


def outcome(command, call, allocation):
    preloaded = Path(command).with_name("failing_malloc.so")
    settings = {"LD_PRELOAD": str(preloaded), "FAILING_ALLOCATION": str(allocation)}
    words = [command, *call.split(), "--threads", "1"]
    Path("out").write_text("old")
    done = subprocess.run(words, env=settings, capture_output=True, timeout=60)
    return done.returncode, done.stdout, Path("out").read_text(), done.stderr.decode()


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_failed_allocation_is_reported_or_does_no_harm(call, command, lissom):
    rows = "0.1,1\n0.25,3\n0.5,2\n0.7,5\n0.9,4\n"
    Path("data.csv").write_text("x,y\n" + rows)
    Path("encoded.csv").write_text("durée écoulée,température\n" + rows, encoding="cp1252")
    dated = [f"{group},2024-01-1{i},{i * i % 5}\n" for group in "ab" for i in range(5)]
    Path("dated.csv").write_text("g,day,y\n" + "".join(dated))
    lissom("fit", "data.csv", *FIXED.split(), "--save", "model.json")
    *expected, report = outcome(command, call, 0)
    files, faults, refused = set(Path().iterdir()), {}, 0
    for allocation in range(1, int(report.split()[-1]) + 1):
        *found, message = outcome(command, call, allocation)
        reported = found[0] == 1 and found[2] == "old" and bool(CAUSES.search(message))
        refused += reported
        if not (reported or found == expected) or set(Path().iterdir()) != files:
            faults[allocation] = (found[0], message)
    assert expected[0] == 0
    assert refused > 0
    assert not faults
