"""What holds over every kind of remote."""

import shutil
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hermes_suite.core.profile import Profile
from hermes_suite.features.sync.remotes import connect, normalise
from hermes_suite.features.sync.settings import BACKUP
from tests.support.home import SECRET, add_messages
from tests.support.minio import CREDENTIALS, Relay

MEMORY = "memories/MEMORY.md"
KINDS = ("memories", "skills", "scripts")


def test_a_remote_keeps_what_two_writers_send_at_once(any_remote, tmp_path):
    one, other = (connect(any_remote, Profile(tmp_path / name)) for name in "ab")
    assert one.names() == other.names() == set()
    one.write({"a": b"\n\0first\n", "b": b""})
    other.write({"c": b"x" * 100_000}, {"d": b"."})
    one.write(delete=["b"])
    assert other.names() == {"a", "c", "d"}
    assert other.read(["c", "a"]) == [b"x" * 100_000, b"\n\0first\n"]


def test_the_remote_sees_nothing_and_a_wiped_home_recovers(any_remote, pair, tmp_path):
    laptop, server = pair(any_remote)
    brain = laptop.files(*KINDS)
    assert server.files(*KINDS) == brain
    assert SECRET not in server.read("config.yaml")
    remote = connect(any_remote, Profile(tmp_path / "onlooker"))
    names = sorted(remote.names())
    seen = b"".join([*remote.read(names), *map(str.encode, names)])
    assert not any(word in seen for word in (b"default", b"field-notes", b"Staging", b"MEMORY"))
    for kind in KINDS:
        shutil.rmtree(laptop.home / kind)
    assert laptop.sync()["outgoing"] == server.sync()["incoming"] == []
    laptop.approve_all()
    assert laptop.files(*KINDS) == server.files(*KINDS) == brain


def test_tampering_a_rollback_and_a_newer_format_are_refused(any_remote, pair, tmp_path):
    laptop, server = pair(any_remote)
    BACKUP.write(laptop.home / "config.yaml", False)
    remote, before = connect(any_remote, Profile(tmp_path / "meddler")), server.read(MEMORY)
    old = remote.names()
    laptop.change(MEMORY, "Staging", "Production")
    laptop.sync()
    new = sorted(remote.names() - old)
    assert len(new) == 2
    for name, content in zip(new, remote.read(new), strict=True):
        remote.write({name: content[:20] + bytes([content[20] ^ 1]) + content[21:]})
        assert "altered" in server.sync("error")["error"]
        remote.write({name: content})
    remote.write({"key.3.abc.000001": b""})
    assert "newer Hermes Suite" in server.sync("error")["error"]
    remote.write(delete=["key.3.abc.000001", *new])
    assert "rolled back" in laptop.sync("error")["error"]
    assert "rolled back" in laptop("sync", "status")["text"]
    assert server.read(MEMORY) == before
    laptop("sync", "init", any_remote)
    laptop.sync()
    server.sync()
    assert "Production" in server.read(MEMORY)


def test_checkpoints_and_conversations_survive_their_machine(any_remote, device):
    laptop = device("laptop", any_remote)
    laptop.write("SOUL.md", "The old soul.")
    add_messages(laptop.home, 50)
    laptop("checkpoints", "create", "--history", "--label", "old")
    laptop.write("SOUL.md", "The new soul.")
    laptop("checkpoints", "create")
    laptop.sync()
    assert laptop.sync()["bytes_sent"] == 0
    vault = laptop.home / "profiles/.hermes-suite/default" / "vault"
    max(vault.glob("packs/*"), key=lambda pack: pack.stat().st_size).unlink()
    min(vault.glob("records/*")).write_bytes(b"damaged")
    laptop("checkpoints", "repair")
    assert laptop("checkpoints", "show", "old", "SOUL.md")["text"].strip() == "The old soul."
    (new := device("new", any_remote)).sync()
    assert new("sync", "search", "a")["hits"][0]["conversation"] == "s0-00000"
    assert (new("sync", "recover")["added"], new("sync", "recover")["added"]) == (2, 0)
    assert new.read("SOUL.md") == "The new soul."
    new("checkpoints", "restore", "old", "soul", "history", "--yes")
    assert new.read("SOUL.md") == "The old soul."
    assert (new.home / "state.db").exists()
    new("checkpoints", "verify")


def test_an_edit_is_a_few_small_requests_whatever_aws_variables_say(s3_port, pair, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        elsewhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
    ambient = {"AWS_ENDPOINT_URL_S3": elsewhere, "AWS_SESSION_TOKEN": "not ours"}
    for name, value in (CREDENTIALS | ambient).items():
        monkeypatch.setenv(name, value)
    with Relay(s3_port) as relay:
        laptop, server = pair(f"s3://brains/few?endpoint=http://127.0.0.1:{relay.port}")
        for each in (laptop, server):
            BACKUP.write(each.home / "config.yaml", False)
        laptop.sync()
        laptop.change(MEMORY, "Staging", "Production")
        for device, requests in ((laptop, 4), (server, 4), (laptop, 2), (server, 2)):
            relay.requests = relay.bytes = 0
            device.sync()
            assert relay.requests == requests
            assert relay.bytes < 20_000
    monkeypatch.delenv("HERMES_SUITE_S3_ACCESS_KEY_ID")
    assert "Set HERMES_SUITE_S3_ACCESS_KEY_ID" in laptop.sync("error")["error"]


@pytest.mark.parametrize("url", ["s3://b?endpoint=http://{}", "git+http://{}/b.git", "absent/b"])
def test_a_remote_that_does_not_answer_is_named(url, device, monkeypatch):
    for name, value in CREDENTIALS.items():
        monkeypatch.setenv(name, value)
    for kind in ("git", "s3"):
        monkeypatch.setattr(f"hermes_suite.features.sync.remotes.{kind}.LISTING_SECONDS", 0.5)
    laptop = device("laptop")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        error = laptop("sync", "init", url.format(address), status="error")["error"]
    assert address in error or "absent/b is not there" in error
    assert "not set up" in laptop("sync", "status")["text"]


@pytest.mark.parametrize("url", ["nas:hermes", "gdrive:hermes", "nas:/srv/hermes"])
def test_a_host_and_path_is_not_taken_for_a_folder(device, url, tmp_path):
    assert "where it is mounted" in device("laptop")("sync", "init", url, status="error")["error"]
    assert not list(tmp_path.glob("*:*"))
    assert normalise(f"git+{url}", tmp_path) == f"git+{url}"
    assert normalise(f"./{url}", tmp_path) == str(tmp_path / url)


@contextmanager
def answering(*statuses):
    """A server on loopback that gives these in turn, then the last again. Yields its requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self)
            self.send_response(statuses[min(len(requests), len(statuses)) - 1])
            self.send_header("Location", f"http://127.0.0.1:{server.server_port}/moved.git")
            self.send_header("Content-Length", str(len(body := b"<ListBucketResult/>")))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, requests
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "fix"), [(301, "ends in .git"), (401, "HERMES_SUITE_GIT_TOKEN")]
)
def test_git_s_errors_name_their_fix(device, status, fix):
    with answering(status) as (port, _):
        url = f"git+http://127.0.0.1:{port}/brain"
        assert fix in device("laptop")("sync", "init", url, status="error")["error"]


def test_s3_retries_and_takes_temporary_keys_and_a_virtual_host(home, monkeypatch):
    ambient = {"AWS_SKIP_SIGNATURE": "true", "HERMES_SUITE_S3_SESSION_TOKEN": "for an hour"}
    for name, value in (CREDENTIALS | ambient).items():
        monkeypatch.setenv(name, value)
    with answering(503, 200) as (port, requests):
        # With the bucket "127", loopback's address is the bucket's own host name.
        url = f"s3://127/p?endpoint=http://127.0.0.1:{port}&addressing=virtual"
        assert connect(url, Profile(home)).names() == set()
    _, second = requests
    assert second.path.lstrip("/").startswith("?")
    assert second.headers["x-amz-security-token"] == "for an hour"
    assert "Signature=" in second.headers["authorization"]
