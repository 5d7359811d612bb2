import json
from contextlib import suppress

import pytest

from hermes_suite.core.errors import SuiteError
from hermes_suite.core.profile import Profile
from hermes_suite.host.home import brain, cron_jobs
from hermes_suite.host.home.config_mask import without_secrets
from hermes_suite.host.home.config_restore import as_it_was, restored
from hermes_suite.snapshots import timeline
from hermes_suite.snapshots.journal import open_vault
from hermes_suite.snapshots.selection import select
from hermes_suite.vault import keys, trees
from hermes_suite.vault.store import Vault
from tests.support.fuzzing import fuzz
from tests.support.home import CONFIG, SECRET

CONFIGS = [
    CONFIG.encode(),
    b"a: &x {token: abc, n: [1, 2]}\nb: *x\nc:\n  <<: *x\n  since: 2024-01-02\n? [k]\n: !!str v\n",
    b"plugins:\n  enabled: [hermes-suite]\n  entries: {hermes-suite: {settings: {sync: false}}}\n",
    b"providers:\n- name: a\n  base_url: http://a\n  api_key: |\n    one\n- args: [-p, [x], two]\n",
    b"a: !!bool maybe\nb: !!set {x}\nc: !!binary aGk=\n? {k: [v]}\n: 1\n",
    b"plugins: {enabled: 5, disabled: x, entries: []}\nmcp_servers: {a: {1: b}, c: []}\n",
]
JOBS = {"jobs": [{"id": "a", "name": "b", "schedule": {"minutes": 3}, "repeat": {"times": 2}}]}


def test_any_config_can_be_stored_and_restored_or_restored_over():
    good = without_secrets(CONFIGS[0])

    def read(content):
        stored = without_secrets(content)
        with suppress(SuiteError):
            restored(stored, CONFIGS[0], [])
        restored(good, content, [content])
        as_it_was(stored, content, [content])

    fuzz(read, CONFIGS, rounds=40, refusals=())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_notepad_saves_it_gives_no_secret_away(encoding):
    saved = f"name: Zoë\n{CONFIG}".replace("\n", "\r\n").encode(encoding)
    assert SECRET.encode() not in without_secrets(saved).replace(b"\0", b"")
    if encoding == "utf-8-sig":
        assert restored(without_secrets(saved), saved, []).content == saved


def test_aliases_that_multiply_or_loop_are_no_obstacle():
    lines = [f"n{n + 1}: &n{n + 1} [{f'*n{n}, ' * 9}]" for n in range(12)]
    for text in ("\n".join(["n0: &n0 [x]", *lines]), "a: &a [*a]"):
        assert b"hunter2" not in without_secrets(f"token: hunter2\n{text}".encode())
        assert restored(b"a: 1\n", text.encode(), []).content == b"a: 1\n"


def test_cron_jobs():
    good = json.dumps(JOBS).encode()

    def read(jobs):
        content = jobs if isinstance(jobs, bytes) else json.dumps(jobs).encode()
        for stored, live in ((cron_jobs.definitions(content), good), (good, content)):
            cron_jobs.with_run_state(stored, live, pause_changed=True)

    fuzz(read, [JOBS, good], refusals=())


def test_names_of_checkpoints_and_paths(home, first):
    def read(typed):
        brain.includes("skills", typed), brain.is_withheld(typed)
        with suppress(SuiteError):
            timeline.find(vault, f"latest~{typed[4:]}")
        select(vault, Profile(home), [typed], [timeline.head(vault).tree])

    with open_vault(Profile(home)) as vault:
        fuzz(read, ["soul", "field-notes", f"{home}/skills/writing"])


def test_damage_to_the_vault_s_files_is_never_read_as_content(home, checkpoints, vault_folder):
    (home / "SOUL.md").write_text("Be brief.")
    checkpoints("create")
    (pack,), (record,) = vault_folder.glob("packs/*"), vault_folder.glob("records/*")
    for file in (pack, record, vault_folder / "key"):

        def read(content, file=file):
            file.write_bytes(content)
            keys.read(vault_folder / "key")
            with Vault(vault_folder) as vault:
                soul = trees.lookup(vault, timeline.find(vault, "latest").tree, "SOUL.md")
                assert vault.get(soul.id) == b"Be brief."

        fuzz(read, [whole := file.read_bytes()], rounds=100)
        file.write_bytes(whole)
