from hermes_suite.core import notices
from hermes_suite.core.profile import Profile


def test_a_problem_is_told_once_and_listed_until_it_is_cleared(home, typed):
    profile = Profile(home)
    for _ in range(2):
        notices.tell(profile, "disk", "The disk is full.")
        assert notices.announcements(profile) == ["The disk is full."]
        notices.tell(profile, "disk", "The disk is still full.")
        assert notices.announcements(profile) == []
        assert "still full" in typed("status")[0]
        notices.clear(profile, "disk")
        assert "still full" not in typed("status")[0]


def test_each_file_is_told_once_and_a_long_list_hides_no_other_topic(home):
    profile, files = Profile(home), {f"f{n}": f"f{n} is left out." for n in range(9)}
    notices.report(profile, "files", files)
    notices.tell(profile, "stopped", "It has stopped.")
    told = notices.announcements(profile)
    assert (len(told), told[0], told[-1][:6]) == (4, "It has stopped.", "7 more")
    notices.report(profile, "files", files | {"g": "g is left out."})
    assert notices.announcements(profile) == ["g is left out."]


def test_a_notice_that_cannot_be_written_down_is_still_told_once(home):
    profile = Profile(home)
    (profile.state / "core.db").mkdir(parents=True)
    for expected in (["The disk is full."], []):
        notices.tell(profile, "disk", "The disk is full.")
        assert notices.announcements(profile) == expected
    (profile.state / "core.db").rmdir()
    notices.tell(profile, "disk", "The disk is full.")
    assert (notices.announcements(profile), len(notices.standing(profile))) == ([], 1)


def test_what_needs_no_remedy_is_listed_only_until_it_is_told(home):
    profile, fact = Profile(home), {"a": notices.Notice("a stays here.", stands=False)}
    for expected in (["a stays here."], []):
        notices.report(profile, "files", fact)
        assert (notices.standing(profile), notices.announcements(profile)) == (expected, expected)


def test_clearing_creates_no_file(home):
    notices.clear(Profile(home), "disk")
    assert not Profile(home).state.exists()
