"""A backup that Hermes made of an earlier release has the vault's data, and none of its records."""

import shutil

import pytest


@pytest.mark.parametrize("folder_stays", [False, True])
def test_the_data_is_never_pruned_and_repair_finds_it(suite, home, vault_folder, folder_stays):
    (memory := home / "memories" / "MEMORY.md").parent.mkdir()
    for text in ("The first.", "The second."):
        memory.write_text(text)
        suite("checkpoints", "create")
    shutil.rmtree(vault_folder / "records")
    if folder_stays:
        (vault_folder / "records").mkdir()
    assert "records" in suite("checkpoints", "verify")["damage"][0]
    suite("checkpoints", "create")
    assert "repair" in suite("checkpoints", "prune", "--yes")["error"]
    assert suite("checkpoints", "verify")["status"] == "error"
    assert suite("checkpoints", "repair")["status"] == "ok"
    assert suite("checkpoints", "prune", "--yes")["status"] == "ok"
    suite("checkpoints", "restore", "recovered", "--yes")
    assert memory.read_text() == "The first."
