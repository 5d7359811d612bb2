import stat

import pytest

from tests.support.home import write_brain

NOT_COMPARED = ("plugin-data", "profiles", "state.db", "config.yaml.bak")


@pytest.fixture
def brain(home):
    write_brain(home, skills=6)
    return home


@pytest.fixture
def checkpoints(suite):
    def checkpoints(*words, status="ok"):
        result = suite("checkpoints", *words)
        assert result["status"] == status, result
        return result

    return checkpoints


@pytest.fixture
def first(brain, checkpoints):
    return checkpoints("create")["id"]


@pytest.fixture
def picture(home):
    """Every path under a folder, with its mode and its content or target."""

    def picture(folder=home):
        found = {}
        for path in folder.rglob("*"):
            name = path.relative_to(folder).as_posix()
            if not name.startswith(NOT_COMPARED) and not name.endswith((".md.lock", ".jobs.lock")):
                content = (
                    path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
                )
                found[name] = stat.filemode(path.lstat().st_mode), content
        return found

    return picture


@pytest.fixture
def vault_folder(home):
    return home / "profiles/.hermes-suite/default" / "vault"
