"""Kernels are cached on disk, and never outlive the code that they were compiled from."""

from binloc_ros.core import kernels


def test_a_kernel_is_renewed_by_what_it_imports_and_by_nothing_else(tmp_path, monkeypatch):
    (folder := tmp_path / "binloc_ros").mkdir()
    (folder / "user.py").write_text("from binloc_ros import (\n    middle as m,\n)\n")
    (folder / "middle.py").write_text("from binloc_ros.leaf import SIZE\n")
    monkeypatch.setattr(kernels, "_ROOT", tmp_path)

    def after_writing(name, text):
        (folder / name).write_text(text)
        kernels._checksum.cache_clear()
        return kernels._checksum(folder / "user.py")

    first = after_writing("leaf.py", "SIZE = 1")
    assert after_writing("stranger.py", "SIZE = 2") == first
    assert after_writing("leaf.py", "SIZE = 2") != first
