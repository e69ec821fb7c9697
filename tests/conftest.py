"""What the Python suites share: the command under test, and an installed copy of its build."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(os.environ.get("LISSOM", ROOT / "build" / "lissom")).resolve()
os.environ["LISSOM"] = str(COMMAND)


@pytest.fixture(scope="session")
def build_folder():
    return COMMAND.parent


@pytest.fixture(scope="session")
def prefix(build_folder, tmp_path_factory):
    """An installed copy, moved after installation so that no recorded path can help it."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", build_folder, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def library_folder(prefix):
    return next(prefix.rglob("liblissom.so")).parent


@pytest.fixture
def shell(prefix, library_folder, tmp_path):
    """Runs a script in a scratch folder, as a user of the installed copy; returns its output."""
    environment = os.environ | {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(library_folder),
        "PKG_CONFIG_PATH": str(library_folder / "pkgconfig"),
        "CMAKE_PREFIX_PATH": str(prefix),
    }
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    def run(script):
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run
