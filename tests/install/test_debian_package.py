"""The Debian package holds a whole installation and names what it needs."""

import re
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's tools")


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def test_package_matches_the_installed_copy(shell, build_folder, prefix, tmp_path):
    shell(f"cpack --config {build_folder}/CPackConfig.cmake -B .")
    shell("dpkg-deb --extract lissom_*.deb root")
    assert files_under(tmp_path / "root/usr") == files_under(prefix)
    assert shell("root/usr/bin/lissom --version") == shell("lissom --version")

    needed = re.findall(r"(?:^|, |\| )([\w.+-]+)", shell("dpkg-deb --field lissom_*.deb Depends"))
    assert {"libc6", "libjansson4", "libopenblas-pthread-dev"} <= set(needed)
