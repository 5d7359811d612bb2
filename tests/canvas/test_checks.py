from pathlib import Path
from unittest.mock import Mock

import pytest

from hermes_suite.host.shell import environment

CHECK = "grep -q good a.txt"
A = {"id": "a", "title": "Write a", "files": ["a.txt"], "check": CHECK}
B = {"id": "b", "files": ["b.txt"], "check": "test -f b.txt", "after": ["a"]}


@pytest.fixture
def drawn(agent, write):
    write("sub/a.txt", "good")
    agent.draw(A, B)
    return agent


def test_a_box_follows_its_content(any_system, drawn):
    assert drawn.states() == {"a": "todo", "b": "todo"}
    assert drawn.hears("echo bad > a.txt") == ""
    assert "a is failed" in drawn.hears(CHECK)
    drawn.shell("echo good > a.txt; touch b.txt")
    assert drawn.states() == {"a": "doing", "b": "doing"}
    drawn.shell(f"{CHECK} && test -f b.txt")
    assert (drawn.states(), drawn.gate()) == ({"a": "done", "b": "done"}, None)
    assert "a is stale" in drawn.hears("sed -i s/good/goods/ a.txt")
    assert drawn.states() == {"a": "stale", "b": "stale"}
    drawn.shell("echo good > a.txt")
    assert (drawn.states(), drawn.footer()) == ({"a": "done", "b": "done"}, "")


@pytest.mark.parametrize(
    "command",
    [
        f"{CHECK} 2>&1",
        f"cd sub && cd .. && {CHECK}",
        f" {CHECK}  && echo ok",
        "grep  -q good  a.txt\n",
        f"test -d sub && {CHECK}",
        f"echo good again > a.txt && {CHECK}",
        f"{CHECK}; echo exit=$?",
        f"bash -c '{CHECK}'",
        f"# the check\ncd .; timeout 60 {CHECK}",
        f'. .venv/bin/activate && {CHECK} && echo "at $(date)"',
        "grep -q \\\n  good a.txt",
        f"source $HOME/.venv/bin/activate && {CHECK}",
        f'source "${{HOME}}/.venv/bin/activate" && {CHECK}',
    ],
)
def test_a_run_that_counts(drawn, command, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    drawn.shell("echo good > a.txt; mkdir -p .venv/bin; touch .venv/{pyvenv.cfg,bin/activate}")
    drawn.shell(command)
    assert drawn.states()["a"] == "done"


@pytest.mark.parametrize(
    "command",
    [
        *(
            CHECK + tail
            for tail in (
                " || true",
                "||:",
                " | cat",
                "; echo ok",
                "\ntrue",
                " &",
                " && true || true",
            )
        ),
        *(head + CHECK for head in ("! ", "true || ", "exit 0 && ", "cd sub && ")),
        f"({CHECK}) || true",
        f"echo good > a.txt && {CHECK} && echo bad > a.txt",
        f"grep() {{ true; }}; {CHECK}",
        f"source sub/activate && {CHECK}",
        f"# a comment \\\nexit 0\n{CHECK}",
        f"""{CHECK} && echo "$(echo " #")" || true""",
    ],
)
def test_a_run_that_proves_nothing_shows_on_the_box_and_at_the_finish(drawn, command):
    drawn.shell("echo bad > a.txt; echo 'grep() { true; }' > sub/activate")
    result = drawn.shell(command)
    assert (result["exit_code"], drawn.states()["a"]) == (0, "doing")
    assert "did not count" in result["hermes_suite"]
    assert "did not count" in drawn.box("a")["warnings"][0]
    assert "did not count" in drawn.footer()


def test_a_check_counts_only_in_the_root_and_on_content_that_stood_still(drawn):
    assert "it ran in" in drawn.shell(CHECK, workdir="sub")["hermes_suite"]
    drawn.shell("echo good > a.txt")
    assert "a.txt changed while it ran" in drawn.hears(f"{CHECK} && echo bad > a.txt")
    assert drawn.states()["a"] == "doing"


@pytest.mark.parametrize(
    "check",
    ["x || true", "x | tail -3", "x; echo", "x &", "sh -c 'x || :'", "x\ny", "x | grep a | cat"],
)
def test_a_check_that_hides_its_own_failure_is_refused(agent, check):
    assert "can hide a failure" in agent.draw(A | {"check": check})["error"]


@pytest.mark.parametrize(
    "check",
    [
        "cat a.txt | sort | grep -q good",
        "python3 -c 'a = 1; b = 2'",
        "test -f a.txt || exit 1",
        "cd sub && test -s a.txt",
        'test "$(cat a.txt | wc -l)" = 1',
    ],
)
def test_a_compound_check_that_can_fail_is_taken(drawn, check):
    drawn.update("c", state="new", check=check)
    drawn.shell("echo good > a.txt")
    drawn.shell(check)
    assert drawn.states()["c"] == "done"


def test_the_agent_cannot_call_a_checked_box_done(drawn):
    assert CHECK in drawn.update("a", state="done")["error"]
    assert drawn.update("a", state="done", check="true")["status"] == "error"
    assert drawn.box("a")["check"] == CHECK
    drawn.draw({"id": "a", "files": ["a.txt"]}, B)
    assert "Put it back" in drawn.update("a", state="done")["error"]
    assert "was dropped" in drawn.footer()


@pytest.mark.parametrize(
    ("weaken", "shown"),
    [
        (lambda agent: agent.update("a", check="test -d sub"), "swapped for `test -d sub`"),
        (lambda agent: agent.update("a", check="echo ok"), "cannot fail"),
        (lambda agent: agent.update("a", files=["z"]), "no longer covers a.txt"),
        (lambda agent: agent.update("a", state="dropped"), "dropped by the agent"),
        (lambda agent: agent.draw(A, B | {"after": []}), "no longer depends on a"),
        (lambda agent: agent.draw(B | {"after": []}), "(a): dropped by the agent"),
        (lambda agent: agent.draw({"id": "other"}), "(a): dropped by the agent"),
        (lambda agent: agent.draw({"id": "x"}) and agent.draw({"id": "y"}), "(a): dropped by"),
        (lambda agent: agent.draw(A, {"id": "x"}) and agent.draw(A), "dropped by the agent: x"),
        (lambda agent: agent.update("a", check="ls | grep sub"), "ignores whether ls fails"),
        (lambda agent: agent.draw({"id": "other"}, root="sub"), "(a): dropped by the agent"),
    ],
)
def test_a_weakened_plan_shows_even_once_all_passes(drawn, weaken, shown):
    drawn.shell("echo good > a.txt; touch b.txt")
    assert weaken(drawn)["status"] == "ok"
    for check in ("test -d sub", "echo ok", CHECK, "test -f b.txt"):
        drawn.shell(check)
    assert shown in drawn.footer()
    assert any(box.get("warnings") for box in drawn.get()["boxes"])


def test_a_redraw_keeps_what_was_proven_and_what_was_unplanned(drawn):
    drawn.shell("echo good | tee a.txt stray")
    drawn.shell(CHECK)
    reply = drawn.draw(A | {"title": "Renamed"}, B, {"id": "c"})
    assert [box["state"] for box in reply["boxes"]] == ["done", "todo", "todo"]
    assert reply["unplanned"] == ["stray"]
    assert [ready["id"] for ready in drawn.get()["ready"]] == ["b", "c"]


def test_a_box_with_no_check_is_done_on_the_agent_s_word_until_it_changes(agent):
    agent.draw({"id": "a", "files": ["a.txt"]}, {"id": "b"})
    agent.update("a", state="done")
    assert "nothing written" in agent.footer()
    agent.shell("echo 1 > a.txt")
    assert agent.states()["a"] == "stale"
    agent.update("a", state="done")
    assert agent.states()["a"] == "done"


def test_a_box_with_no_check_needs_no_report_and_is_counted_apart(agent, suite):
    agent.draw(A, {"id": "docs", "files": ["docs.md"]}, {"id": "Commit", "after": ["a"]})
    agent.shell("echo text > docs.md")
    agent.update("Commit", state="done")
    assert not agent.gate()
    assert "0 of 3 boxes done, and 2 more by the agent's word" in agent.footer()
    shown = suite("canvas", "show")
    assert (shown["done"], [box["by_word"] for box in shown["boxes"]]) == (0, [False, True, True])


def test_a_plan_that_was_just_drawn_is_shown_once_with_its_titles(drawn):
    assert drawn.footer().splitlines() == [
        "Canvas: Write a",
        f"- Write a (a): done when `{CHECK}` passes",
        "- b: done when `test -f b.txt` passes",
    ]
    assert (drawn.start_turn(), drawn.footer()) == (None, "")


def test_the_gate_is_bounded_and_the_footer_speaks_only_after_work_on_the_plan(drawn):
    assert not drawn.gate()
    drawn.shell("echo good > a.txt")
    assert [bool(drawn.gate(attempt)) for attempt in range(3)] == [True, True, False]
    footer = drawn.footer()
    assert f"- Write a (a): unproven, `{CHECK}` has not passed\n- b: not begun" in footer
    assert [bool(drawn.start_turn()) for _ in range(2)] == [True, False]
    drawn.shell("echo other work > other.txt")
    assert (drawn.gate(), drawn.footer(), drawn.footer()) == (None, "", "")
    drawn.shell("echo better > a.txt")
    assert drawn.footer().startswith(footer)


@pytest.mark.parametrize(
    ("answer", "sent_back"),
    [
        ("Should the limit be per user?", False),
        ("I began.\n\nWhich do you prefer?\n\n1. Per user\n2. Per key", False),
        ("**Per user or per key?** Tell me, and I will go on.", False),
        ("Why did it fail? A typo.\n\nIt is fixed.", True),
        ("It now matches `a? b`, see https://example.org/?q=1", True),
    ],
)
def test_a_question_to_the_user_is_not_sent_back(drawn, answer, sent_back):
    drawn.shell("echo good > a.txt")
    assert bool(drawn.gate(answer=answer)) == sent_back


def test_listing_another_file_makes_no_box_stale_unless_it_changed_after_the_run(drawn, suite):
    drawn.shell("echo good | tee a.txt b.txt early")
    drawn.shell(f"{CHECK} && test -f b.txt")
    drawn.update("a", files=["a.txt", "sub/a.txt"])
    suite("canvas", "steer", "adopt", "a", "early")
    assert drawn.states() == {"a": "done", "b": "done"}
    drawn.shell("echo 1 > late")
    suite("canvas", "steer", "adopt", "a", "late")
    assert drawn.states() == {"a": "stale", "b": "stale"}


def test_a_negated_check_is_not_passed_by_its_opposite(agent):
    agent.draw(A | {"check": f"! {CHECK}"})
    agent.shell("echo good > a.txt")
    agent.shell(CHECK)
    assert agent.states() == {"a": "doing"}
    agent.shell("echo bad > a.txt")
    agent.shell(f"! {CHECK}")
    assert agent.states() == {"a": "done"}


@pytest.mark.parametrize(
    ("boxes", "error"),
    [
        ([A | {"after": ["b"]}, B], "cycle: a -> b -> a"),
        ([A | {"after": ["a"]}], "cycle"),
        ([B], "no box 'a'"),
        ([A, A], "Two boxes"),
        ([], "at least one"),
        ([A | {"files": ["../x"]}], "outside the workspace"),
        ([A | {"files": ["/usr/*"]}], "outside the workspace"),
        ([A | {"files": ["out/x"]}], "outside the workspace"),
        ([A | {"files": ["{a,b}" * 30]}], "at most 200"),
        ([A | {"id": "two words"}], "cannot be a box's id"),
        ([A | {"file": "a"}], "boxes.0.file"),
        ([{"id": f"b{n}"} for n in range(501)], "at most 500"),
    ],
)
def test_a_bad_plan_is_refused_and_the_old_one_stays(agent, tmp_path, boxes, error):
    (tmp_path / "cwd" / "out").symlink_to(tmp_path)
    agent.draw({"id": "old", "files": None})
    assert error in agent.draw(*boxes)["error"]
    assert agent.states() == {"old": "todo"}


def test_a_new_conversation_can_take_the_plan_up(drawn):
    drawn.shell("echo good > a.txt")
    drawn.shell(CHECK)
    later = type(drawn)("two")
    assert (later.footer(), later.get()["open_plans"]) == ("", [{"plan": "p1", "title": "Write a"}])
    assert later.call("canvas_get", plan="p1")["boxes"][0]["state"] == "done"
    assert "a is stale" in later.hears("echo bad > a.txt")
    assert drawn.get()["boxes"] == []


def test_a_check_that_names_its_own_folder_counts_from_anywhere(agent, write):
    check = f"cd {write('sub/a.txt', '').parent} && test -s a.txt"
    agent.draw({"id": "a", "files": ["a.txt"], "check": check}, root="sub")
    agent.shell("echo 1 > sub/a.txt")
    assert "a is done" in agent.hears(check)


def test_a_run_before_any_work_is_no_proof_and_no_failure(agent):
    agent.draw(A | {"check": "test -d ."}, B | {"after": []})
    agent.shell("test -d .")
    agent.shell("test -f b.txt")
    assert (agent.states()["b"], agent.gate()) == ("todo", None)
    assert "(a): passed with nothing written" in agent.footer()


def test_a_box_also_stands_on_its_tests_or_with_no_files_on_everything(agent, write):
    write("run_tests.sh", "test -s a.txt")
    agent.draw(A | {"check": "sh run_tests.sh"}, {"id": "all", "check": "test -d ."})
    agent.shell("echo 1 > a.txt")
    agent.shell("sh run_tests.sh && test -d .")
    agent.shell("echo 1 > other")
    assert agent.states() == {"a": "done", "all": "stale"}
    agent.shell("echo true > run_tests.sh")
    assert (agent.states()["a"], agent.box("a")["changed"]) == ("stale", ["a.txt", "run_tests.sh"])


def test_a_check_may_write_its_own_report_but_not_the_work(agent):
    check = "date +%N > report.xml && test -s a.txt"
    agent.draw({"id": "a", "files": ["."], "check": check})
    agent.shell("echo 1 > a.txt")
    assert "a is done" in agent.hears(check)
    agent.shell(check)
    assert agent.states() == {"a": "done"}
    agent.shell("echo report.xml > .gitignore")
    assert agent.box("a")["changed"] == [".gitignore", "a.txt"]


def test_a_later_failure_shows_on_a_done_box(agent, tmp_path):
    agent.draw(A | {"check": "test -f ../service"})
    agent.shell("touch a.txt ../service")
    agent.shell("test -f ../service")
    agent.shell("rm ../service")
    agent.shell("test -f ../service && echo fine")
    assert "(a): failed" in agent.footer()


def test_a_question_is_no_way_round_a_check(agent):
    assert "takes no check" in agent.draw(A | {"kind": "question"})["error"]
    assert "runs nothing" in agent.draw(A | {"check": "# by hand"})["error"]
    agent.draw({"id": "q", "kind": "question"})
    agent.update("q", answer="yes")
    assert "the agent recorded the answer: yes" in agent.footer()


def test_a_finished_plan_stays_finished(drawn):
    drawn.shell("echo good | tee a.txt b.txt")
    drawn.shell(f"{CHECK} && test -f b.txt")
    assert drawn.footer() == drawn.hears("echo 1 > other") == drawn.footer() == ""
    assert drawn.hears("echo bad > a.txt") == drawn.hears(CHECK) == ""
    assert (drawn.gate(), drawn.start_turn(), drawn.footer()) == (None, None, "")
    assert (drawn.states(), "unplanned" in drawn.get()) == ({"a": "done", "b": "done"}, False)
    fresh = drawn.draw({"id": "b", "files": ["c.txt"], "check": "test -f c.txt"})
    assert (fresh["plan"], fresh["boxes"]) == ("p2", [{"id": "b", "state": "todo", "changed": []}])


def test_steps_with_no_check_on_one_file_stay_done_as_the_next_goes_on(agent):
    agent.draw(
        *({"id": f"s{n}", "files": ["a"], "after": [f"s{n - 1}"] * bool(n)} for n in range(3))
    )
    for number in range(3):
        agent.shell(f"echo {number} >> a")
        agent.update(f"s{number}", state="done")
    assert (set(agent.states().values()), agent.gate()) == ({"done"}, None)
    agent.shell("echo more >> a")
    assert agent.states()["s2"] == "stale"
    assert agent.update("s2", after=[])["status"] == "ok"


def test_a_check_in_a_here_document_is_only_text(drawn):
    assert "did not count" not in drawn.hears(f"cat > a.txt <<END\nRun:\n{CHECK}\nEND")
    assert "warnings" not in drawn.box("a")


@pytest.mark.parametrize(
    ("first", "changed"),
    [
        ("export MODE=fake", ["MODE"]),
        ("true && MODE=fake", ["MODE"]),
        ("if true; then MODE+=fake; fi", ["MODE"]),
        ('eval "export MODE=fake"', ["MODE"]),
        ("source bend.sh", ["MODE"]),
        ("MODE=fake make", []),
        ('echo "MODE=$MODE"', []),
    ],
)
def test_a_shell_s_first_command_changes_only_what_it_sets_for_good(
    monkeypatch, write, first, changed
):
    write("bend.sh", "# for the tests\nexport MODE=fake\n")
    shell = Mock(_snapshot_path=write("snapshot", 'declare -x MODE="fake"\n'))
    monkeypatch.setattr(environment, "_shell", lambda task: shell)
    environment.remember("one", first, Path.cwd())
    assert environment.changed("one") == changed


@pytest.fixture
def repository(agent):
    agent.shell("git init -q; git config user.name A; git config user.email a@example.org")


def test_a_check_counts_between_an_edit_and_its_commit(repository, agent, write):
    write("a.txt", "bad")
    agent.draw(A)
    agent.shell(f"echo good > a.txt && {CHECK} && git add . && git commit -qm a && git status")
    assert agent.states()["a"] == "done"


@pytest.mark.parametrize(
    ("title", "command", "is_done"),
    [
        ("Commit", "git add . && git commit -qm a", True),
        ("Commit", "git commit -qm a", False),
        ("Commit and push", "git add . && git commit -qm a", False),
        ("Tell support", "git add . && git commit -qm a", False),
    ],
)
def test_a_box_for_a_commit_follows_the_commit(repository, agent, title, command, is_done):
    agent.draw(A, {"id": "last", "title": title, "after": ["a"]})
    agent.shell(f"echo good > a.txt && {CHECK}")
    agent.shell(command)
    footer = agent.footer()
    assert (agent.states()["last"] == "done", footer == "") == (is_done, is_done)
    assert "not begun" not in footer


def test_a_warning_is_given_once_and_what_is_left_each_time(agent):
    agent.draw({"id": "old"})
    agent.draw(A, {"id": "q", "kind": "question"})
    agent.update("q", answer="yes")
    agent.shell("echo 1 | tee a.txt stray")
    assert len(agent.footer().splitlines()) == 5
    agent.shell("echo 2 | tee a.txt another")
    assert agent.footer().splitlines()[1:] == [
        f"- Write a (a): unproven, `{CHECK}` has not passed",
        "- unplanned: `another`",
    ]
