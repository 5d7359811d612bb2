import pytest

from hermes_suite.core.errors import SuiteError
from hermes_suite.core.profile import Profile
from hermes_suite.core.records import Records

from .steps import settle

GOALS = Records("goal")


def test_records_merge_by_id_and_a_conflict_keeps_both(both):
    laptop, server = both
    here, there = Profile(laptop.home), Profile(server.home)
    for name in ("token", "shared", "old"):
        GOALS.put(here, name, {"a": 1, "b": 1, "c": 1, "d": 1})
    settle(laptop, server)
    GOALS.put(here, "shared", {"a": 2, "b": 1, "c": 1, "d": 1})
    GOALS.put(there, "shared", {"a": 1, "b": 1, "c": 1, "d": 2})
    GOALS.put(there, "new", {"text": "Zoë"})
    GOALS.remove(here, "old")
    assert settle(laptop, server)["conflicts"] == [{"path": "goal shared"}]
    assert GOALS.all(here) == GOALS.all(there)
    assert (list(GOALS.all(here)), GOALS.get(here, "shared")["d"]) == (
        ["new", "shared", "token"],
        1,
    )
    server.approve_all()
    settle(server, laptop)
    assert GOALS.get(here, "shared") == {"a": 1, "b": 1, "c": 1, "d": 2}
    assert there.state.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("linked", [False, True])
def test_a_checkpoint_brings_records_back_and_leaves_the_rest_of_the_state(
    device, tmp_path, linked
):
    laptop = device("laptop")
    profile = Profile(laptop.home)
    if linked:
        (tmp_path / "elsewhere").mkdir()
        (laptop.home / "plugin-data").symlink_to(tmp_path / "elsewhere")
    laptop.write("SOUL.md", "Be brief.")
    without = laptop("checkpoints", "create")["id"]
    GOALS.put(profile, "ship", {"by": "May"})
    with_it = laptop("checkpoints", "create")["id"]
    laptop("checkpoints", "restore", without, "--yes")
    assert GOALS.all(profile) == {}
    laptop("checkpoints", "restore", with_it, "records", "--yes")
    assert GOALS.all(profile) == {"ship": {"by": "May"}}
    assert (laptop.home / "plugin-data").is_symlink() == linked
    laptop("checkpoints", "verify")


def test_a_record_of_a_newer_format_is_carried_but_not_read_or_replaced(both):
    laptop, server = both
    Records("goal", version=2).put(Profile(laptop.home), "ship", {"new": True})
    settle(laptop, server)
    there = Profile(server.home)
    assert GOALS.all(there) == {}
    with pytest.raises(SuiteError, match="newer"):
        GOALS.put(there, "ship", {})
    assert Records("goal", version=2).all(there) == {"ship": {"new": True}}


@pytest.mark.parametrize("name", ["../x", "Ship", "con", "", "a" * 81])
def test_a_name_that_some_disk_would_misread_is_refused(home, name):
    with pytest.raises(SuiteError, match="cannot be a name"):
        GOALS.put(Profile(home), name, {})
