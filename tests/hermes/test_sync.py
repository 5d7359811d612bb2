"""Sync between two real Hermes homes."""

import json
import time

SKILL = "---\nname: deploy\ndescription: How we deploy.\n---\nFirst step.\n\nLast step.\n"


def learn(hermes, fact, old, new, *more):
    patch = {"action": "patch", "name": "deploy", "old_string": old, "new_string": new}
    steps = [
        {"tool": "memory", "args": {"action": "add", "target": "memory", "content": fact}},
        {"tool": "skill_manage", "args": patch},
    ]
    return hermes.converse([{"user": "Learn.", "steps": [*steps, *more, "Done."]}])["turns"][0]


def test_two_homes_that_learn_apart_end_with_all_of_it(start_hermes, any_remote):
    laptop, server = start_hermes(), start_hermes()
    (laptop.home / "skills" / "deploy").mkdir(parents=True)
    (laptop.home / "skills" / "deploy" / "SKILL.md").write_text(SKILL)
    for hermes in (laptop, server):
        secrets = (
            "HERMES_SUITE_PASSPHRASE='correct horse'\nHERMES_SUITE_S3_ACCESS_KEY_ID=test-key\n"
        )
        (hermes.home / ".env").write_text(
            f"{secrets}HERMES_SUITE_S3_SECRET_ACCESS_KEY=test-secret-fake"
        )
        hermes.suite("sync", "init", any_remote)
        hermes.suite("sync", "now", "--yes")
    push = {"tool": "sync", "args": {"action": "push"}}
    apply = {"tool": "terminal", "args": {"command": "hermes suite sync now --yes"}}
    *_, pushed, refused = learn(laptop, "Likes tea.", "First", "Opening", push, apply)[
        "tool_results"
    ]
    assert "Likes tea." in pushed
    assert "Only the owner" in refused
    config = json.loads((server.home / "config.yaml").read_text())
    config["plugins"]["entries"] = {"hermes-suite": {"settings": {"sync_auto": True}}}
    (server.home / "config.yaml").write_text(json.dumps(config))
    learn(server, "Lives in Porto.", "Last", "Closing")
    deadline = time.monotonic() + 60
    while {job["state"] for job in server.suite("jobs")["jobs"]} != {"done"}:
        assert time.monotonic() < deadline, server.suite("jobs")
    (taken,) = laptop.converse([{"slash": "/suite sync now --yes"}])["turns"]
    assert "+ Lives in Porto." in taken["answer"]
    for hermes in (laptop, server):
        assert (
            hermes.home / "memories" / "MEMORY.md"
        ).read_text() == "Likes tea.\n§\nLives in Porto."
        skill = (hermes.home / "skills" / "deploy" / "SKILL.md").read_text()
        assert skill == SKILL.replace("First", "Opening").replace("Last", "Closing")
