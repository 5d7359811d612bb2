"""A device on Linux beside one that behaves as Windows does."""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from hermes_suite.features.sync import portable
from hermes_suite.snapshots import platform, scanner

from .steps import MEMORY, SKILL, held, settle

SCRIPT = "scripts/watch.sh"


@pytest.fixture
def on_windows(monkeypatch):
    def on_windows(device, *words, **expected):
        """There every file can be read and written by all, whatever mode it was given."""
        for path in device.home.rglob("*"):
            path.chmod(0o777 if path.is_dir() else 0o666)
        with monkeypatch.context() as patched:
            patched.setattr(platform, "WINDOWS", True)
            patched.setattr(Path, "chmod", lambda path, mode: None)
            patched.setattr(portable, "PurePath", PureWindowsPath)
            return device(*words or ("sync", "now", "--yes"), **expected)

    return on_windows


def mode(device, path):
    return (device.home / path).stat().st_mode & 0o777


def test_windows_s_modes_and_line_endings_are_no_edits(both, on_windows):
    linux, windows = both
    assert on_windows(windows)["outgoing"] == []
    for path in (SKILL, SCRIPT, MEMORY):
        windows.write(path, windows.read(path).replace("\n", "\r\n"))
    assert on_windows(windows)["outgoing"] == []
    windows.write(SCRIPT, "#!/bin/sh\r\ndu\r\n")
    windows.write("scripts/new.sh", "#!/bin/sh\r\nls\r\n")
    windows.write("scripts/new.bat", "@echo off\r\ndir\r\n")
    windows.write(MEMORY, f"{windows.read(MEMORY)}\n§\nOn Windows.".replace("\n", "\r\n"))
    linux.write(MEMORY, f"{linux.read(MEMORY)}\n§\nOn Linux.")
    linux.sync()
    on_windows(windows)
    linux.sync()
    linux.approve_all()
    assert linux.files("scripts") == {
        SCRIPT: b"#!/bin/sh\ndu\n",
        "scripts/new.sh": b"#!/bin/sh\nls\n",
        "scripts/new.bat": b"@echo off\r\ndir\r\n",
    }
    assert linux.read(MEMORY).endswith("\n§\nOn Linux.\n§\nOn Windows.")
    assert [mode(linux, p) for p in (SCRIPT, MEMORY, "scripts/new.sh")] == [0o755, 0o600, 0o644]
    assert on_windows(windows)["outgoing"] == linux.sync()["outgoing"] == []


def test_what_windows_cannot_hold_waits_and_the_rest_arrives(both, on_windows):
    linux, windows = both
    names = ["a:b", "..\\..\\outside", "nul.txt", "dot./a", "what?", "COM1"]
    for name in (*names, "console.txt"):
        linux.write(f"skins/{name}", name)
    (linux.home / "skins" / "link").symlink_to("console.txt")
    linux.sync()
    assert held(on_windows(windows, status="partial")) == {f"skins/{n}" for n in (*names, "link")}
    assert list(windows.files("skins")) == ["skins/console.txt"]
    assert on_windows(windows, status="partial")["outgoing"] == []


def test_a_restore_on_windows_leaves_out_the_names_that_it_cannot_hold(device, on_windows):
    laptop = device("laptop")
    for name in ("skins/a:b", "skins/c"):
        laptop.write(name, name)
    first = laptop("checkpoints", "create")["id"]
    for name in ("skins/a:b", "skins/c"):
        (laptop.home / name).unlink()
    result = on_windows(laptop, "checkpoints", "restore", first, "--yes", status="partial")
    assert "skins/a:b is left" in result["summary"]
    assert list(laptop.files("skins")) == ["skins/c"]


def test_a_shipped_skill_is_known_by_windows_s_checksum(device, folder, on_windows):
    windows = device("windows", folder)
    windows.write("skills/stock/SKILL.md", "Shipped.")
    windows.write("skills/stock/references/a.md", "Too.")
    checksum = hashlib.md5(b"references\\a.mdToo.SKILL.mdShipped.").hexdigest()
    windows.write("skills/.bundled_manifest", f"stock:{checksum}")
    assert on_windows(windows)["outgoing"] == []


def test_an_edit_that_left_no_trace_is_not_overwritten(both, monkeypatch):
    laptop, server = both
    lstat, file = scanner.os.lstat, f"{server.home}/{MEMORY}"
    status = lstat(file)
    server("checkpoints", "create")
    settle(laptop, server)
    laptop.change(MEMORY, "Staging", "Testing")
    laptop.sync()
    last = server.read(MEMORY).rpartition("§")[2]
    server.change(MEMORY, last, last.upper())
    monkeypatch.setattr(scanner.os, "lstat", lambda p, **k: status if p == file else lstat(p, **k))
    assert "Try again" in server.sync("error")["error"]
    server.sync()
    assert all(word in server.read(MEMORY) for word in ("Testing", last.upper()))


def test_files_that_a_power_cut_emptied_are_held_as_a_deletion(both):
    laptop, server = both
    before = server.files("skills")
    for name in before:
        server.write(name, "")
    assert (held(result := server.sync()), result["outgoing"]) == (set(before), [])
    server("sync", "pull", "--yes")
    server.approve_all()
    assert server.files("skills") == laptop.files("skills") == before


@pytest.mark.parametrize("link", ["memories", MEMORY, "skills", SKILL.removesuffix("/SKILL.md")])
def test_what_a_link_leads_to_travels_both_ways(both, tmp_path, link):
    laptop = both[0]
    (laptop.home / link).rename(target := tmp_path / "dotfiles")
    (laptop.home / link).symlink_to(target)
    assert laptop.sync()["outgoing"] == []
    for device, other in (both, both[::-1]):
        for path in (MEMORY, SKILL):
            device.write(path, f"{device.read(path)}\n§\nFrom {device.home.name}.")
        assert settle(device, other)["held"] == []
        assert all(other.read(p).endswith(f"From {device.home.name}.") for p in (MEMORY, SKILL))
    assert (laptop.home / link).is_symlink()
    target.rename(tmp_path / "unmounted")
    for _ in range(2):
        result = laptop.sync()
        assert result["outgoing"] == result["incoming"] == result["held"] == []


def test_a_linked_skill_that_is_deleted_elsewhere_loses_only_its_link(both, tmp_path):
    laptop, server = both
    link = (laptop.home / SKILL).parent
    link.rename(tmp_path / "checkout")
    link.symlink_to(tmp_path / "checkout")
    shutil.rmtree((server.home / SKILL).parent)
    assert settle(server, laptop)["outgoing"] == []
    assert not link.is_symlink()
    assert (tmp_path / "checkout" / "SKILL.md").exists()


def test_an_emptied_memory_with_crlf_comes_back_as_it_was(both):
    laptop, server = both
    laptop.write(MEMORY, laptop.read(MEMORY).replace("\n", "\r\n"))
    settle(laptop, server)
    before = server.files("memories")
    laptop.write(MEMORY, "")
    assert laptop("sync", "pull", "--yes")["outgoing"] == []
    assert laptop.files("memories") == before


def test_a_dangling_link_for_a_memory_does_not_travel(both, tmp_path):
    laptop, server = both
    (laptop.home / MEMORY).unlink()
    (laptop.home / MEMORY).symlink_to(tmp_path / "unmounted" / ("long" * 50) / "MEMORY.md")
    server.change(MEMORY, "Staging", "Production")
    server.sync()
    result = laptop.sync()
    assert (result["outgoing"], result["incoming"], result["held"]) == ([], [], [])


def test_linux_sends_crlf_and_modes_as_they_are_though_its_key_was_opened_up(both):
    laptop, server = both
    for key in laptop.home.glob("profiles/.hermes-suite/default/sync/**/key"):
        key.chmod(0o644)
    laptop.write("scripts/new.sh", "#!/bin/sh\r\nls\r\n")
    (laptop.home / "scripts/new.sh").chmod(0o755)
    laptop.sync()
    server.sync()
    server.approve_all()
    assert server.files("scripts")["scripts/new.sh"] == b"#!/bin/sh\r\nls\r\n"
    assert mode(server, "scripts/new.sh") == 0o755


def test_a_file_that_becomes_a_credential_is_not_deleted_elsewhere(both):
    laptop, server = both
    laptop.write("skins/site.pem", "-----BEGIN CERTIFICATE-----")
    settle(laptop, server)
    laptop.write("skins/site.pem", "-----BEGIN PRIVATE KEY-----")
    settle(laptop, server)
    assert server.read("skins/site.pem") == "-----BEGIN CERTIFICATE-----"


def test_a_skill_s_database_travels_and_comes_to_rest(both):
    laptop, server = both
    path = SKILL.replace("SKILL.md", "contacts.db")
    for name in ("Ana", "Bo"):
        with closing(sqlite3.connect(laptop.home / path)) as db:
            db.executescript(f"CREATE TABLE IF NOT EXISTS t (n); INSERT INTO t VALUES ('{name}')")
        settle(laptop, server)
        server.approve_all()
        assert server.sync()["outgoing"] == laptop.sync()["held"] == []
    with closing(sqlite3.connect(server.home / path)) as db:
        assert db.execute("SELECT * FROM t").fetchall() == [("Ana",), ("Bo",)]
