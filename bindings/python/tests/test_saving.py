"""A saved file is replaced whole or not at all."""

import resource

import pytest
from lissom import Smoother


@pytest.fixture
def model(sample):
    return Smoother().fit(*sample)


@pytest.mark.parametrize("before", [0, 10, 10**6])
def test_a_file_of_any_length_is_replaced_through_its_link(model, tmp_path, before):
    old, new, link = (tmp_path / name for name in ("old", "new", "link"))
    old.write_text("x" * before)
    old.chmod(0o640)
    link.symlink_to("old")
    model.save(link)
    model.save(new)
    assert old.read_bytes() == new.read_bytes()
    assert old.stat().st_mode & 0o777 == 0o640
    assert link.is_symlink()
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("before", [None, "x" * 10, "x" * 10**5], ids=["none", "short", "long"])
def test_a_failed_write_changes_nothing(model, tmp_path, before):
    path, limits = tmp_path / "old", resource.getrlimit(resource.RLIMIT_FSIZE)
    if before:
        path.write_text(before)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [left.read_text() for left in tmp_path.iterdir()] == ([before] if before else [])


def test_descriptors_and_devices_are_written_in_place(model, tmp_path):
    with (tmp_path / "open").open("w+") as file:
        model.save(f"/dev/fd/{file.fileno()}")
        assert "lissom-model" in file.read()
    with pytest.raises(OSError, match="No space"):
        model.save("/dev/full")
