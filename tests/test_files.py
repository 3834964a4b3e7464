import functools
import hashlib
import http.server
import threading
import zipfile
from pathlib import Path

import pytest

from kbnlp.io import atomic_file, atomic_folder, data_sets, find_data_set, find_files, read_text, text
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
