import sqlite3
from contextlib import closing

from tests.support.home import add_messages


def test_every_line_of_the_page_runs(device, home, manual, typed, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "Dropbox").mkdir()
    server = device("server", "~/Dropbox/hermes")
    server.write("SOUL.md", "Be brief.")
    add_messages(server.home, 8)
    with closing(sqlite3.connect(server.home / "state.db")) as db, db:
        db.execute("UPDATE messages SET content = 'A hotel in Lisbon' WHERE id = 1")
    server("checkpoints", "create", "--history")
    server.sync()
    shown = ""
    for words in manual("docs/sync.md"):
        printed, code = typed(*words, *["--yes"] * bool("init" in words))
        assert code == 0, (words, printed)
        shown += printed
    assert "hermes --resume s0-00000" in shown
    assert (home / "state.db").exists()
