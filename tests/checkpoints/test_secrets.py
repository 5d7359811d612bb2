import json
import random
import shutil

import pytest
from ruamel.yaml import YAML

from hermes_suite.core import notices
from hermes_suite.core.profile import Profile
from hermes_suite.host.home import config_mask
from hermes_suite.host.home.brain import UNREADABLE_CONFIG
from hermes_suite.host.home.config_mask import without_secrets
from hermes_suite.host.home.config_restore import restored
from hermes_suite.vault.store import Vault
from tests.support.home import CACHE, CONFIG, SECRET


def test_no_secret_or_cache_is_in_a_restored_copy_or_anywhere_in_the_vault(
    checkpoints, first, vault_folder, tmp_path, monkeypatch, picture
):
    copy = tmp_path / "copy"
    shutil.copytree(vault_folder, copy / "profiles/.hermes-suite/default" / "vault")
    monkeypatch.setenv("HERMES_HOME", str(copy))
    assert "model.api_key" in checkpoints("restore", first, "--yes")["summary"]
    files = b"".join(content for _, content in picture(copy).values() if content)
    assert b"the everyday model" in files
    with Vault(vault_folder) as vault:
        stored = b"".join(vault.get(name) for index in vault.indexes.values() for name in index)
    assert not any(mark.encode() in files + stored for mark in (SECRET, CACHE))
    on_disk = b"".join(path.read_bytes() for path in vault_folder.rglob("*") if path.is_file())
    assert not any(text in on_disk for text in (b"field-notes", b"Staging", b"MEMORY"))


def test_a_restore_keeps_the_live_secrets_and_the_comments(brain, checkpoints, first):
    config = brain / "config.yaml"
    config.write_text(CONFIG.replace("model-large", "small").replace("-1 ", "-rotated "))
    checkpoints("restore", first, "config", "--yes")
    assert config.read_text() == CONFIG.replace("-1 ", "-rotated ")


def test_undo_brings_back_a_secret_whose_section_the_restore_removed(brain, checkpoints, first):
    config = brain / "config.yaml"
    config.write_text(
        CONFIG.replace("memory:\n", "  token: added-later\nmemory:\n")
        + "delegation:\n  api_key: only-here\n"
    )
    checkpoints("restore", first, "config", "--yes")
    assert "token: added-later" in config.read_text()
    assert "only-here" not in config.read_text()
    checkpoints("undo", "--yes")
    assert "api_key: only-here" in config.read_text()


@pytest.mark.parametrize(
    "damage", ["oops: [unclosed\n", 'oops: "unclosed\n', "\tbad tab\n", "  - stray\n", "no colon\n"]
)
def test_a_broken_config_is_restored_with_its_secrets(brain, checkpoints, first, damage):
    config = brain / "config.yaml"
    config.write_text(broken := CONFIG.replace("memory:\n", f"{damage}entries: 1\nmemory:\n"))
    assert SECRET.encode() not in without_secrets(broken.encode())
    checkpoints("restore", first, "config", "--yes")
    assert YAML(typ="safe").load(config) == YAML(typ="safe").load(CONFIG)
    assert [backup.read_text() for backup in brain.glob("config.yaml.bak.*")] == [broken]
    checkpoints("undo", "--yes")
    assert config.read_text() == broken


def test_a_config_that_could_not_be_read_never_replaces_a_good_one(brain, checkpoints):
    config = brain / "config.yaml"
    config.write_text("just words")
    broken = checkpoints("create", status="partial")["id"]
    config.write_text(CONFIG)
    assert "YAML" in checkpoints("restore", broken, "--yes", status="partial")["summary"]
    assert config.read_text() == CONFIG


def provider(name, key=None, named=True):
    return {
        "base_url": f"https://{name}.example",
        "api_key": f"KEY-{name}" if key is None else key,
    } | ({"name": name} if named else {})


@pytest.mark.parametrize("seed", range(20))
def test_a_key_only_ever_goes_back_to_its_own_service(seed):
    pick = random.Random(seed)
    then, now, named = pick.sample("abcde", 4), pick.sample("abcde", 4), seed % 2

    def config(names, has_key=lambda name: True, model=lambda name: True):
        listed = [provider(name, None if has_key(name) else "", named) for name in names]
        return {
            "model": provider(names[0], None if model(names[0]) else "", False),
            "providers": listed,
        }

    live = json.dumps(config(now)).encode()
    back = restored(without_secrets(json.dumps(config(then)).encode()), live, [])
    assert YAML(typ="safe").load(back.content) == config(then, now.__contains__, now[0].__eq__)
    assert len(back.missing) == len({*then} - {*now}) + (then[0] != now[0])
    assert back.displaces == bool({*now} - {*then})


def test_a_restore_leaves_the_suite_enabled_and_its_settings_alone(brain, checkpoints):
    config = brain / "config.yaml"
    config.write_text("a: 1\nplugins:\n  enabled: [other]\n  disabled: [hermes-suite]\n")
    first = checkpoints("create")["id"]
    suite = {
        "enabled": ["hermes-suite"],
        "entries": {"hermes-suite": {"settings": {"data": False}}},
    }
    config.write_text(json.dumps({"a": 2, "plugins": suite}))
    checkpoints("restore", first, "--yes")
    assert YAML(typ="safe").load(config) == {
        "a": 1,
        "plugins": suite | {"enabled": ["other", "hermes-suite"], "disabled": []},
    }
    assert (brain / "plugins" / "hermes-suite" / "a.txt").exists()


SECRET_LINES = [
    "api_key: HIDDEN",
    "bot_token: 'HIDDEN'  # rotate",
    'client_secret: "a: HIDDEN"',
    "password: 4711",
    "session_key: &shared HIDDEN",
    "env: {A: HIDDEN, B: HIDDEN}",
    "headers:\n    X-Auth: Bearer HIDDEN",
    "basic_auth:\n    hash: HIDDEN",
    "url: https://me:HIDDEN@example.com/db",
    "link: https://example.com/?api_key=HIDDEN",
    "args: [run, --token, HIDDEN, --password=HIDDEN]",
    "accessKey: HIDDEN",
    "url: https://chat.example/bot4711:HIDDEN/send",
    "args: [-a, HIDDEN22x]",
    "cache: {command: redis-cli, args: [-a, HIDDEN]}",
    "command: cache-tool -a HIDDEN22x flush",
    "SMTP_PASS: HIDDEN",
    "github_pat: HIDDEN",
    "auth: HIDDEN",
    "api_key: [HIDDEN, HIDDEN2]",
    "secrets: {github: HIDDEN}",
    "credentials:\n    value: HIDDEN",
    "args: [-p, HIDDEN, -u, 'me:HIDDEN', 'Authorization: Basic HIDDEN2AB']",
    "command: curl -u me:HIDDEN https://example.com",
    "hook: https://hooks.slack.com/services/T0/B0/HIDDEN",
    "name: x  # api_key: HIDDEN",
    "private_key: |\n    HIDDEN\n    HIDDEN",
]
PLAIN_LINES = [
    "max_tokens: 4096  # plenty",
    "record_key: ctrl+b",
    "other_key: ${FROM_ENV}",
    "empty_token: ''",
    "model: example/big-model-3.5-70b-instruct-2025-01-31",
    "env: {ROOT: /srv/docs, PORT: 8080, LEVEL: debug}",
    "args: [-p, '8080:80', -u, me]",
    "auth: oauth",
    "primary_key: customer_id",
    "submit_key: ctrl+j",
    "note: Zoë's # first",
]


@pytest.mark.parametrize("seed", range(60))
def test_any_config_loses_exactly_its_secrets_and_gets_them_back(seed):
    pick = random.Random(seed)
    lines = pick.sample(SECRET_LINES, 5) + pick.sample(PLAIN_LINES, 3)
    pick.shuffle(lines)
    text = "# Mine\n" + "".join(f"part{n}:\n  {line}\n" for n, line in enumerate(lines))
    live = text.replace("\n", pick.choice(["\n", "\r\n", "\r"])).encode()
    stored = without_secrets(live)
    assert b"HIDDEN" not in stored
    assert b"4711" not in stored
    assert all(line.encode() in stored for line in lines if line in PLAIN_LINES)
    back = restored(stored, live, [])
    assert (back.missing, back.displaces) == ([], False)
    assert YAML(typ="safe").load(back.content) == YAML(typ="safe").load(live)
    assert back.content == live or b"|" in live


def test_a_deleted_server_comes_back_with_its_plain_values(home, checkpoints):
    plain = {"DB_HOST": "db.internal", "DB_USER": "app", "API": "https://api.example/v1"}
    server = {"command": "db-mcp", "env": plain | {"DB_PASSWORD": "HIDDEN"}}
    (home / "config.yaml").write_text(json.dumps({"mcp_servers": {"db": server}}))
    first = checkpoints("create")["id"]
    (home / "config.yaml").write_text("{}")
    assert (
        "again: mcp_servers.db.env.DB_PASSWORD."
        in checkpoints("restore", first, "--yes")["summary"]
    )
    back = YAML(typ="safe").load(home / "config.yaml")
    assert back["mcp_servers"]["db"]["env"] == plain | {"DB_PASSWORD": ""}


def test_a_value_that_an_earlier_release_hid_keeps_its_live_one():
    live = b"env: {DB_HOST: db.internal}\n"
    assert restored(b'env: {DB_HOST: "<secret>"}\n', live, []) == (live, [], False)


def test_only_aliases_can_make_a_config_too_large(monkeypatch):
    monkeypatch.setattr(config_mask, "_MOST_FROM_ALIASES", 10)
    long = f"values: {list(range(500))}\n".encode()
    assert without_secrets(long) == long
    nested = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    assert without_secrets(f"a0: &a0 x\n{nested}".encode()).decode() == UNREADABLE_CONFIG


def test_a_setting_with_a_secret_inside_is_named(home, checkpoints):
    (home / "config.yaml").write_text("api_key: HIDDEN\nflush: {command: redis-cli -a HIDDEN}")
    checkpoints("create")
    assert [line.split()[0] for line in notices.standing(Profile(home))] == ["flush.command"]


def test_a_commit_in_a_local_path_is_no_secret():
    commit = "751bff37182d3f1213fa05d7196b954e230abad9"
    folder, link = f"folder: /models/snapshots/{commit}\n", f"link: https://example.com/{commit}\n"
    assert without_secrets(folder.encode()) == folder.encode()
    assert commit.encode() not in without_secrets(link.encode())
