import functools
import hashlib
import http.server
import shutil
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest

import kbnlp
from kbnlp.io import (
    atomic_file,
    atomic_folder,
    bundled,
    data_sets,
    find_data_set,
    find_files,
    parse_encodings,
    read_text,
    text,
)
from kbnlp.io.catalogue import DataFile
from kbnlp.io.files import open_archive


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_file("a.txt") as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("moves", range(4))
def test_a_folder_is_put_back_wherever_the_swap_stops(save, monkeypatch, moves):
    before = {save(f"run/{name}", "old"): b"old" for name in ("a", "b", "mine")}
    rename, calls = Path.rename, iter(range(99))

    def failing(self, target):
        if next(calls) == moves:
            raise KeyboardInterrupt
        return rename(self, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(KeyboardInterrupt), atomic_folder("run") as draft:
        for name in "ab":
            (draft / name).write_bytes(b"new")
    assert {path: path.read_bytes() for path in Path("run").resolve().iterdir()} == before


def test_limits(save, monkeypatch):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "a" * 1000)
    with pytest.raises(ValueError, match="more than the limit"):
        open_archive(Path("a.zip"), "a.zip", limit=999)
    monkeypatch.setattr(text, "MAX_DOCUMENT_CHARACTERS", 10)
    for content in "a" * 11, "abc\n" * 3:
        with pytest.raises(ValueError, match="over 10 characters"):
            read_text(save("a.txt", content))


def test_every_data_set_has_files_and_credit():
    assert all(each.files and each.licence and each.credit for each in data_sets().values())


def test_parts_of_a_data_set():
    assert len(find_data_set("wikipedia/wiki_0*").files) == 10
    assert [file.location for file in find_data_set("sigmorphon/lezgi/dev").files] == ["sigmorphon/lezgi/dev.txt"]
    with pytest.raises(ValueError, match="Did you mean 'tweets/2013dev'"):
        find_data_set("tweets/2013dv")


def test_your_own_folder_comes_before_a_data_set(save):
    save("tweets/mine.txt", "hello")
    assert [file.name for file in find_files("tweets")] == ["mine.txt"]


def test_the_catalogue_knows_encodings(public):
    assert "naïve" in read_text(public("opinion_lexicon/negative"))


def test_downloads_are_checked_and_cached(save, tmp_path, monkeypatch):
    save("served/a.txt", "content")
    monkeypatch.setenv("KBNLP_DATA", str(tmp_path / "cache"))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, sha = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(b"content").hexdigest()
        good = DataFile("set/a", "set/a.txt", f"{url}/a.txt", sha)
        assert good.fetch() == tmp_path / "cache/set/a.txt"
        with pytest.raises(ValueError, match="SHA256"):
            DataFile("set/b", "set/b.txt", f"{url}/a.txt", "0" * 64).fetch()
        with pytest.raises(OSError, match="KBNLP_DATA"):
            DataFile("set/c", "set/c.txt", f"{url}/missing.txt", sha).fetch()
        server.shutdown()
    assert good.fetch().read_bytes() == b"content"
    assert [path.name for path in (tmp_path / "cache/set").iterdir()] == ["a.txt"]


def test_a_bad_byte_is_named_by_its_line(save):
    with pytest.raises(ValueError, match=r"line 3: 'caf\ufffd'. The lines above it are") as refusal:
        read_text(save("a.txt", "ʔɛmi\ntekan\n".encode() + b"caf\xe9\n"))
    assert "cp1252" not in str(refusal.value)
    with pytest.raises(ValueError, match=r"line 9001: .*a\.txt=cp1252"):
        read_text(save("a.txt", b"plain\n" * 9000 + b"caf\xe9\n"))


def test_each_file_of_a_folder_can_have_its_own_encoding(save):
    encodings = {"notes/a.txt": "cp1252", "notes/b.txt": "utf-8", "notes/old/c.txt": "utf-16", "d.txt": "utf-8"}
    for name, encoding in encodings.items():
        save(name, "café", encoding)
    given = parse_encodings("cp1252, notes/b.txt=utf-8,notes/old/*.txt=utf-16", "notes")
    assert {read_text(name, given) for name in encodings} == {"café"}


def test_a_read_only_install_with_no_home_runs(save, tmp_path):
    shutil.copytree(Path(kbnlp.__file__).parent, "site/kbnlp", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(bundled("data"), "site/data")
    for package in [*Path("site/kbnlp").rglob("__init__.py")]:
        save(package.parent / "__pycache__", "")  # A file in the way stops the superuser too.
    save("names.csv", "name\nOslo\nOlso\n")
    environment = {"HOME": str(save("home", "")), "PYTHONPATH": str(tmp_path / "site"), "TMPDIR": str(tmp_path)}
    line = [shutil.which("kbnlp"), *"normalize names.csv --graph g.sqlite --encoder none -o out.csv".split()]
    for _ in range(2):
        done = subprocess.run(line, env=environment, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
