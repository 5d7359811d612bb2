import shutil

from playwright.sync_api import expect

from tests.support.home import add_messages

from .steps import memory


def test_sync_release_a_script_and_settle_a_conflict(app, home, suite, tmp_path, monkeypatch):
    def on(device, files, *words):
        for name, text in files.items():
            (device / name).parent.mkdir(parents=True, exist_ok=True)
            (device / name).write_text(text)
        monkeypatch.setenv("HERMES_HOME", str(device))
        assert suite("sync", *words)["status"] == "ok"

    server, remote = tmp_path / "server" / "profiles" / home.name, tmp_path / "remote"
    monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "correct horse")
    monkeypatch.setattr("hermes_suite.core.jobs.start", lambda *job: 0)
    on(home, {"SOUL.md": "Be brief.\n"}, "init", remote)
    on(home, {}, "now", "--yes")
    server.mkdir(parents=True)
    on(server, {}, "init", remote)
    on(server, {}, "now", "--yes")
    learnt = {"memories/MEMORY.md": "Reports go out at six.", "scripts/report.sh": "df -h\n"}
    on(server, {"SOUL.md": "Be formal.\n", **learnt}, "push")
    (home / "SOUL.md").write_text("Be playful.\n")

    app.load().open("Sync")
    expect(app.root.get_by_role("article", name="Incoming")).to_contain_text("Reports go out")
    expect(app.root.get_by_role("article", name="Outgoing")).to_contain_text("SOUL.md")
    app.button("Sync now").click()
    app.button("Sync", app.root.get_by_role("dialog")).click()
    expect(app.root.get_by_role("region", name="Devices").get_by_role("listitem")).to_have_count(2)
    assert (home / "memories" / "MEMORY.md").exists()

    held = app.root.get_by_role("region", name="Held for you")
    expect(held).to_contain_text("df -h")
    conflict = app.root.get_by_role("region", name="Conflicts")
    in_use, other = (conflict.locator(side) for side in (".removed", ".added"))
    expect(other).to_be_visible()
    assert in_use.bounding_box()["y"] == other.bounding_box()["y"]
    assert app.flaws() == []
    assert not (home / "scripts" / "report.sh").exists()
    app.button("Approve", held).click()
    expect(held).to_have_count(0)
    assert (home / "scripts" / "report.sh").read_text() == "df -h\n"

    expect(conflict).to_contain_text("The version in use is from")
    wanted = other.locator("span").last.text_content()
    assert wanted != (home / "SOUL.md").read_text().strip()
    app.button("Take the other").click()
    expect(conflict).to_have_count(0)
    assert (home / "SOUL.md").read_text().strip() == wanted


def test_get_back_what_this_device_lost(app, home, suite, remember, tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "correct horse")
    entries = [f"Fact {number}, which took a long while to learn." for number in range(12)]
    remember(*entries)
    suite("sync", "init", tmp_path / "remote")
    suite("sync", "now", "--yes")
    remember(entries[0])
    assert suite("sync", "now", "--yes")["held"]

    app.load().open("Sync").button("Get it back").click()
    dialog = app.root.get_by_role("dialog")
    expect(dialog).to_contain_text("MEMORY.md")
    assert memory(home) == entries[:1]
    app.button("Get it back", dialog).click()
    expect(app.root.get_by_role("region", name="Held for you")).to_have_count(0)
    assert memory(home) == entries
    assert "sync" not in [item["feature"] for item in suite("inbox")["items"]]


def test_long_code_a_mass_deletion_and_a_conversation(app, home, suite, tmp_path, monkeypatch):
    def on(device, *words):
        monkeypatch.setenv("HERMES_HOME", str(device))
        result = suite(*words)
        assert result["status"] == "ok"
        monkeypatch.setenv("HERMES_HOME", str(home))
        return result

    server, remote = tmp_path / "server" / "profiles" / home.name, tmp_path / "remote"
    monkeypatch.setenv("HERMES_SUITE_PASSPHRASE", "correct horse")
    monkeypatch.setattr("hermes_suite.core.jobs.start", lambda *job: 0)
    for name in "abc":
        (server / "skills" / name).mkdir(parents=True)
        (server / "skills" / name / "SKILL.md").write_text(f"Skill {name}.")
    (server / "memories").mkdir()
    (server / "memories" / "MEMORY.md").write_text("Reports go out at six.")
    on(server, "sync", "init", remote, "--name", "server")
    on(home, "sync", "init", remote, "--yes")
    shutil.rmtree(server / "skills")
    (server / "scripts").mkdir()
    for name in ("one", "two"):
        (server / "scripts" / name).write_text("".join(f"echo {name} {n}\n" for n in range(262)))
    add_messages(server, 8)
    on(server, "sync", "now", "--yes")
    (deletions,) = (i for i in on(server, "inbox")["items"] if "(deletions)" in i["summary"])
    on(server, "approve", deletions["id"], "--yes")
    on(server, "sync", "push")
    (home / "SOUL.md").write_text("Be brief.")

    app.load().open("Sync").button("Sync now").click()
    expect(app.root.get_by_role("status").last).to_contain_text("Sent 1 change, and took 0")
    expect(app.root.get_by_role("status").last).to_contain_text("5 changes held for you")
    held = app.root.get_by_role("region", name="Held for you")
    for text in ("From other devices", "echo one 261", "echo two 261"):
        expect(held).to_contain_text(text)
    app.button("Bring it here").click()
    expect(app.root).to_contain_text("--resume s0-00000")
    app.root.get_by_label("New name").fill("desk")
    app.button("Rename").click()
    expect(app.root.get_by_role("region", name="Devices")).to_contain_text("desk")
    assert app.flaws() == []
    app.button("Keep on every device", held).click()
    expect(held).not_to_contain_text("mass deletion")
    on(server, "sync", "now", "--yes")
    assert len(list(server.glob("skills/*/SKILL.md"))) == 3

    app.button("Undo last sync").click()
    app.button("Undo", app.root.get_by_role("dialog")).click()
    expect(app.root.get_by_role("status").last).to_contain_text("Undone.")
    app.button("Undo last sync").click()
    expect(app.root.get_by_role("status").last).to_contain_text("is undone already")
