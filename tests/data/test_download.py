import hashlib
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from data.reading import write

from lorelab.data import download as module
from lorelab.data.datasets import TextData
from lorelab.data.download import download
from lorelab.errors import LorelabError

DATA = b"habari ya asubuhi\n" * 10_000
SHA = hashlib.sha256(DATA).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Gives the server's `replies` in turn, and repeats the last: a status, a body or `cut`."""

    def do_GET(self):
        replies, ranges = self.server.replies, self.server.ranges
        reply = replies[min(len(ranges), len(replies) - 1)]
        ranges.append(self.headers["Range"])
        if isinstance(reply, int):
            return self.send_error(reply)
        tag = self.server.tags[min(len(ranges), len(self.server.tags)) - 1]
        resumes = self.server.resumes and self.headers["If-Range"] in (None, tag)
        start = int(ranges[-1][6:-1]) if ranges[-1] and resumes else 0
        body = (DATA if reply == "cut" else reply)[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        if tag:
            self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    monkeypatch.delenv("LORELAB_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(module, "PAUSES", (0, 0))


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.ranges, server.resumes = [DATA], [], True
        server.tags = [None]
        server.url = f"http://127.0.0.1:{server.server_port}/a"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "downloads" / "mine"


def fetch(folder, **file):
    return download(TextData(kind="text", train="a.txt", files={"a.txt": file}), folder)["a.txt"]


def test_a_correct_file_is_fetched_once(server, folder, capsys):
    for _ in range(2):
        assert fetch(folder, url=server.url, sha256=SHA) == SHA
    assert (folder / "a.txt").read_bytes() == DATA
    assert len(server.ranges) == 1
    assert capsys.readouterr().err == ""  # no bar without a terminal


def test_a_wrong_file_in_place_is_replaced(server, folder):
    write(folder, "a.txt", "old")
    assert fetch(folder, url=server.url, sha256=SHA) == SHA


@pytest.mark.parametrize("resumes", [True, False])
def test_interruptions_are_retried_and_resumed(server, folder, resumes):
    server.replies, server.resumes = [503, "cut", DATA], resumes
    assert fetch(folder, url=server.url, sha256=SHA) == SHA
    assert server.ranges[:2] == [None, None] and server.ranges[2]


@pytest.mark.parametrize(
    ("tags", "resumed", "second"),
    [(['"a"'], True, DATA), (['"a"', '"b"'], True, DATA.upper()), (['W/"a"'], False, DATA.upper())],
    ids=["unchanged", "changed", "weak tag"],
)
def test_without_a_checksum_only_the_same_version_resumes(server, folder, tags, resumed, second):
    server.replies, server.tags = ["cut", second], tags
    assert fetch(folder, url=server.url) == hashlib.sha256(second).hexdigest()
    assert bool(server.ranges[1]) == resumed


def test_a_later_command_resumes_too(server, folder):
    server.replies, server.tags = ["cut", 503, 503, DATA], ['"a"']
    with pytest.raises(LorelabError, match="503"):
        fetch(folder, url=server.url)
    assert fetch(folder, url=server.url) == SHA
    assert server.ranges[-1] == f"bytes={len(DATA) // 2}-"


def test_a_git_blob_serves_as_a_checksum(server, folder):
    server.replies, blob = [b"hello\n"], "ce013625030ba8dba906f756967f9e9ca394464a"
    with pytest.raises(LorelabError, match=f"its git blob is {blob}"):
        fetch(folder, url=server.url, git_blob="0" * 40)
    assert fetch(folder, url=server.url, git_blob=blob)


def test_a_stale_piece_is_thrown_away(server, folder):
    write(folder, ".a.txt.download", "something else")
    assert fetch(folder, url=server.url, sha256=SHA) == SHA


@pytest.mark.parametrize(
    ("reply", "sha256", "cause", "attempts"),
    [
        ("cut", SHA, "cut short", 3),
        ("cut", None, "cut short", 3),
        (b"other text", SHA, "corrupt or has changed", 1),
        (b"\n<!DOCTYPE html><html>Sign in", None, "is a web page", 1),
        (b"", None, "is empty", 1),
        (404, SHA, "404 Not Found", 1),
    ],
)
def test_a_bad_download_leaves_no_output_and_names_the_cause(
    server, folder, reply, sha256, cause, attempts
):
    server.replies = [reply]
    with pytest.raises(LorelabError, match=cause):
        fetch(folder, url=server.url, sha256=sha256)
    assert [path for path in folder.iterdir() if not path.name.startswith(".")] == []
    assert len(server.ranges) == attempts


def test_offline_it_says_which_file_to_put_where(folder):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/a"
        with pytest.raises(LorelabError, match="offline") as error:
            fetch(folder, url=url, sha256=SHA)
    assert url in str(error.value) and str(folder / "a.txt") in str(error.value)


def test_the_mirror_is_searched_by_checksum_at_any_depth(server, folder, tmp_path, monkeypatch):
    write(tmp_path, "mirror/mine/a.txt", "the right name, the wrong content")
    write(tmp_path, "mirror/x/y/other.dat", DATA)
    monkeypatch.setenv("LORELAB_MIRROR", str(tmp_path / "mirror"))
    assert fetch(folder, url=server.url, sha256=SHA, size=len(DATA)) == SHA
    assert (folder / "a.txt").read_bytes() == DATA and not server.ranges


def test_an_unknown_checksum_is_recorded_and_then_enforced(server, folder, tmp_path, monkeypatch):
    mirrored = write(tmp_path, "mirror/mine/a.txt", DATA)
    monkeypatch.setenv("LORELAB_MIRROR", str(tmp_path / "mirror"))
    assert fetch(folder, url=server.url) == SHA and not server.ranges

    (folder / "a.txt").unlink()
    mirrored.write_text("changed")
    server.replies = [b"changed"]
    with pytest.raises(LorelabError, match=r"has changed.*checksums.json"):
        fetch(folder, url=server.url)


def test_a_new_address_is_fetched_anew(server, folder):
    server.replies = [b"first", DATA]
    fetch(folder, url=server.url)
    assert fetch(folder, url=server.url + "2") == SHA


def test_a_missing_mirror_is_an_error(server, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("LORELAB_MIRROR", str(tmp_path / "none"))
    with pytest.raises(LorelabError, match="not a folder"):
        fetch(folder, url=server.url)


def test_wheels_come_through_pip(folder, tmp_path, monkeypatch):
    wheel = tmp_path / "tiny-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        metadata = "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n"
        archive.writestr("tiny-1.0.dist-info/METADATA", metadata)
        archive.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(LorelabError, match=r"failed in pip.*the wheel tiny==2.0"):
        fetch(folder, wheel="tiny==2.0")
    assert fetch(folder, wheel="tiny==1.0") == hashlib.sha256(wheel.read_bytes()).hexdigest()
