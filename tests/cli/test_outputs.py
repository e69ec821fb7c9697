"""Outputs are written whole or not at all, and destroy nothing."""

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest

LONGER_THAN_A_PIPE = ["--grid", "20000"]


def listing():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("path", ["data.csv", "./data.csv", "soft.csv", "hard.csv", "at.csv"])
def test_an_input_is_not_overwritten(lissom, data, path):
    before = data.read_text()
    Path("soft.csv").symlink_to(data)
    Path("hard.csv").hardlink_to(data)
    Path("at.csv").write_text(before)
    assert "input file" in lissom("fit", data, "--at", "at.csv", "--curve", path, status=2).stderr
    assert Path(path).read_text() == before


def test_redirected_input_is_not_overwritten(lissom, data):
    with data.open() as source:
        assert "input file" in lissom("fit", "-", "--curve", data, stdin=source, status=2).stderr


@pytest.mark.parametrize("paths", [("a", "./a"), ("a", "link"), ("-", "-"), ("-", "/dev/stdout")])
def test_two_outputs_do_not_share_a_file(lissom, data, paths):
    Path("link").symlink_to("a")
    done = lissom("fit", data, "--curve", paths[0], "--save", paths[1], status=2)
    assert "--curve and --save" in done.stderr


@pytest.mark.parametrize(
    ("option", "path", "status"),
    [
        ("--curve", "no/folder.csv", 1),
        ("--curve", "folder/", 1),
        ("--save", "..", 1),
        ("--plot", "plot.jpg", 2),
        ("--plot", "plot", 2),
    ],
)
def test_a_bad_path_is_refused_before_the_table_is_read(lissom, option, path, status):
    assert f"{path}: " in lissom("fit", "absent.csv", option, path, status=status).stderr
    assert listing() == []


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_kept(lissom, data):
    Path("curve.csv").touch(mode=0o444)
    assert "Permission denied" in lissom("fit", data, "--curve", "curve.csv", status=1).stderr


def test_permissions_are_kept_or_follow_the_umask(lissom, data):
    Path("old.csv").touch(mode=0o600)
    lissom("fit", data, "--curve", "old.csv", "--save", "new.json", umask=0o027)
    assert stat.S_IMODE(Path("old.csv").stat().st_mode) == 0o600
    assert stat.S_IMODE(Path("new.json").stat().st_mode) == 0o640


def test_a_link_is_followed_and_kept(lissom, data):
    Path("folder").mkdir()
    Path("folder/link.csv").symlink_to("../real.csv")
    for rows in (5, 9):  # The link dangles the first time.
        lissom("fit", data, "--curve", "folder/link.csv", "--grid", str(rows))
        assert Path("folder/link.csv").is_symlink()
        assert len(Path("real.csv").read_text().splitlines()) == rows + 1


def test_a_named_pipe_is_written_in_place(lissom, data):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        lissom("fit", data, "--curve", "pipe", "--grid", "5")
        assert reader.read().startswith("x,fit,")
    assert Path("pipe").is_fifo()


def test_the_null_device_takes_any_number_of_outputs(lissom, data):
    outputs = ["--curve", os.devnull, "--save", os.devnull]
    assert lissom("fit", data, *outputs, stdout=subprocess.DEVNULL).stderr == ""
    assert Path(os.devnull).is_char_device()


def test_an_open_descriptor_is_appended_to(lissom, data):
    Path("log").write_text("before\n")
    with Path("log").open("a") as log:
        lissom("fit", data, "--curve", "/dev/stdout", stdout=log)
        lissom("fit", data, "--curve", f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
    text = Path("log").read_text()
    assert text.startswith("before\n")
    assert text.count("x,fit,") == 2


def test_a_full_disk_changes_no_file(lissom, data):
    Path("curve.csv").write_text("old")
    done = lissom("fit", data, "--curve", "curve.csv", "--save", "/dev/full", status=1)
    assert "/dev/full: cannot write: No space left" in done.stderr
    with Path("/dev/full").open("w") as full:
        lissom("fit", data, "--curve", "curve.csv", stdout=full, status=1)
        lissom("--help", stdout=full, status=1)
    assert Path("curve.csv").read_text() == "old"
    assert listing() == ["curve.csv", "data.csv"]


def test_a_write_that_fails_halfway_leaves_nothing(lissom, data):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = lissom("fit", data, "--curve", "curve.csv", preexec_fn=limit, status=1)
    assert "curve.csv: cannot write: File too large" in done.stderr
    assert listing() == ["data.csv"]


@pytest.fixture
def blocked(command, data):
    """A run that has drafted model.json and waits for its curve to be read."""
    words = [command, "fit", data, "--save", "model.json", "--curve", "-", *LONGER_THAN_A_PIPE]
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline().startswith(b"x,fit,")
        yield process


def test_a_closed_pipe_ends_quietly_and_keeps_the_files(blocked):
    blocked.stdout.close()
    assert (blocked.wait(), blocked.stderr.read()) == (0, b"")
    assert listing() == ["data.csv", "model.json"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing(blocked, number):
    assert len(listing()) == 2
    blocked.send_signal(number)
    assert blocked.wait() == -number
    assert listing() == ["data.csv"]
