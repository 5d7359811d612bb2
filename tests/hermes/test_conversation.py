"""Whole conversations in a real Hermes, on both plugin APIs."""

import json
import time

import pytest

from hermes_suite.catalog import SUITE
from hermes_suite.core import inbox
from hermes_suite.core.profile import Profile
from hermes_suite.demo.script import call, turn
from hermes_suite.host.history.sessions import read_only

BY_REGION = "SELECT region, sum(amount) AS sold FROM sales GROUP BY 1 ORDER BY 2 DESC"
RIGHT = "South sold 250 and North 150."
WRONG = "South sold 999."
NEWS = "A kata is proposed."


def results(outcome):
    return [json.loads(result) for result in outcome["tool_results"]]


def test_numbers_are_traced_or_flagged_and_nothing_is_written(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    before = (hermes.workdir / "sales.csv").read_bytes()
    right, follow_up, invented, delete, chat, skill, slash = hermes.converse(
        [
            turn(
                "Sales by region?",
                call("data_open", path="sales.csv"),
                call("data_query", sql=BY_REGION),
                RIGHT,
            ),
            turn("And the gap?", "South is 100 ahead of North."),
            turn("Again?", call("data_analyze", table="sales"), "South sold 999 in 4 rows."),
            turn("Drop it all.", call("data_query", sql="DELETE FROM sales"), "I cannot."),
            turn("What is 6 times 7?", "42."),
            turn("Load the skill.", call("skill_view", name="hermes-suite:data"), "Loaded."),
            {"slash": "/suite data rerun q1"},
        ]
    )["turns"]
    assert results(right)[1]["rows"] == [["South", 250], ["North", 150]]
    assert results(right)[1]["receipt"] == "q1"
    assert right["answer"] == f"{RIGHT}\n\nNumber check: 2 of 2 numbers traced (q1)."
    assert follow_up["answer"].endswith("1 of 1 number traced (q1).")
    assert invented["answer"].endswith("1 flagged:\n- 999: q1 has 250 for South")
    assert "read-only" in results(delete)[0]["error"]
    assert (hermes.workdir / "sales.csv").read_bytes() == before
    assert chat["answer"] == "42."
    assert "Answering from data" in skill["tool_results"][0]
    assert slash["answer"].startswith("q1 still holds.")
    prefixes = {json.dumps([r["tools"], r["messages"][0]]) for r in hermes.model.requests}
    assert len(prefixes) == 1


def test_a_turn_without_a_query_gets_a_footer_only_if_it_is_about_the_data(start_hermes):
    query = turn("Sales in sales.csv?", call("data_query", sql=BY_REGION), RIGHT)
    said = {
        "The total is 900.": True,
        "You are welcome.": False,
        "The function returned 3 rows, in total.": False,
        "In q1 we hire 12 people.": False,
        "North sold 999.": True,
    }
    korea = "South Korea has about 52 million people."
    turns = [
        query,
        *(turn(f"Go on ({n})", text) for n, text in enumerate(said)),
        query,
        turn("Korea?", korea),
    ]
    _, *outcomes, _, last = start_hermes().converse(turns)["turns"]
    assert ["flagged" in outcome["answer"] for outcome in outcomes] == list(said.values())
    assert last["answer"] == korea


def test_a_named_file_needs_no_call_and_is_opened_only_when_queried(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    (hermes.workdir / "package.json").write_text('{"name": "a", "files": [{"a": 1}]}')
    (hermes.workdir / "my big export.csv").write_text("k,n\n" + "a,1\n" * 50_000)
    (hermes.workdir / "sub").mkdir()
    (hermes.workdir / "sub" / "near.csv").write_text("k,n\na,7\n")
    cache = hermes.home / "profiles/.hermes-suite/default" / "data-cache"
    states = []

    def note(step):
        return lambda request: (
            states.append((request["messages"][-1]["content"], cache.exists())) or step
        )

    _, named, read, moved = hermes.converse(
        [
            turn("Bump package.json and absent.csv", note("Done with 2 files.")),
            turn("Total of (sales.csv)?", note(call("data_query", sql=BY_REGION)), RIGHT),
            turn(
                "Look at the export.",
                call("read_file", path="my big export.csv"),
                call("read_file", path="my big export.csv", limit=5),
                call("data_query", sql="SELECT sum(n) FROM my_big_export"),
                "It adds up to 50,000.",
            ),
            turn(
                "Go down.",
                call("terminal", command="cd sub"),
                call("data_open", path="near.csv"),
                "Ok.",
            ),
        ]
    )["turns"]
    assert states[0] == ("Bump package.json and absent.csv", False)
    assert "sales (sales.csv)" in states[1][0]
    assert states[1][1] is False
    assert named["answer"].endswith("2 of 2 numbers traced (q1).")
    assert "Use data_query on table my_big_export" in read["tool_results"][0]
    assert "a,1" in read["tool_results"][1]
    assert read["answer"].endswith("traced (q2).")
    assert results(moved)[1]["rows"] == 1


@pytest.mark.parametrize("in_place", [True, False], ids=["same session", "new session"])
def test_tables_and_receipts_survive_compression_and_restart(start_hermes, hermes_python, in_place):
    compression = {"in_place": in_place, "protect_last_n": 2, "protect_first_n": 0}
    hermes = start_hermes(hermes_python, compression=compression)
    filler = [turn(f"Story {n}? " + "Go on. " * 900, "Once upon a time. " * 500) for n in range(8)]
    first = hermes.converse(
        [
            turn("Total of sales.csv?", call("data_query", sql=BY_REGION), RIGHT),
            *filler,
            {"compress": True},
            turn("Hi", "Hi."),
        ]
    )
    assert BY_REGION not in json.dumps(hermes.model.requests[-1]["messages"])
    recalled, queried = hermes.converse(
        [
            turn("Remind me?", "By q1, South sold 150."),
            turn("Count?", call("data_query", sql="SELECT count(*) FROM sales"), "4 rows."),
        ],
        resume=first["session"],
    )["turns"]
    assert recalled["answer"].endswith("- 150: in q1 that is North; q1 has 250 for South")
    assert queried["answer"].endswith("traced (q2).")


def test_off_means_the_model_sees_what_it_would_without_the_plugin(start_hermes, hermes_python):
    settings = {feature.name: False for feature in SUITE.features}
    usual = {"tools": {"tool_search": {"enabled": "auto"}}}
    plugins = {"entries": {"hermes-suite": {"settings": settings}}}
    off = start_hermes(hermes_python, plugins=plugins, **usual)
    absent = start_hermes(hermes_python, install=False, **usual)
    seen = []
    for hermes in (off, absent):
        steps = call("read_file", path="sales.csv"), call("skills_list"), "It is 999."
        (outcome,) = hermes.converse([turn("Total of sales.csv?", *steps)])["turns"]
        assert outcome["answer"] == "It is 999."
        seen.append(json.dumps(hermes.model.requests).replace(hermes.root.name, "").split("\\n"))
    assert seen[0] == seen[1]
    assert not (off.home / "plugin-data").exists()
    assert not Profile(off.home).state.exists()


def test_only_the_skills_of_features_that_are_on_are_listed(start_hermes, newer_python):
    hermes = start_hermes(newer_python)
    _, _, _, loaded, *_ = hermes.converse(
        [
            turn("Hi.", "Hi."),
            *({"slash": f"/suite {words}"} for words in ("on habits", "off audit")),
            turn("Load it.", call("skill_view", name="hermes-suite:habits"), "Loaded."),
            {"new": True},
            turn("Hi.", "Hi."),
        ]
    )["turns"]
    assert results(loaded)[0]["success"]
    first, *_, last = (request["messages"][0]["content"] for request in hermes.model.requests)
    assert ["hermes-suite:audit" in prompt for prompt in (first, last)] == [True, False]
    assert ["hermes-suite:habits" in prompt for prompt in (first, last)] == [False, True]


def test_a_subagent_s_numbers_are_checked_and_the_owner_gets_the_news(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    inbox.add(Profile(hermes.home), "kata", NEWS, {}, "")
    child = [call("data_open", path="sales.csv"), call("data_query", sql=BY_REGION), WRONG]

    def stored_answers():
        with read_only(hermes.home / "state.db") as db:
            return str([*db.execute("SELECT * FROM async_delegations")])

    def whoever_asks(request):
        if request["messages"][1]["content"].startswith("Total it"):
            return child.pop(0)
        deadline = time.monotonic() + 30
        while WRONG not in request["messages"][-1]["content"] + stored_answers():
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return "North sold 150."

    steps = call("delegate_task", goal="Total it"), *[whoever_asks] * 4
    (outcome,) = hermes.converse([turn("Delegate.", *steps)])["turns"]
    handed_back = outcome["tool_results"][0] + stored_answers()
    assert "999: q1 has 250 for South" in handed_back
    assert NEWS not in handed_back
    assert f"1 of 1 number traced (q1).\n{NEWS}" in outcome["answer"]


def test_a_cron_run_is_checked_unless_it_keeps_silent(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)
    inbox.add(Profile(hermes.home), "kata", NEWS, {}, "")
    hermes.run(hermes.command("cron", "create", "0 9 * * 1", "Total the sales."))
    (job,) = json.loads((hermes.home / "cron" / "jobs.json").read_bytes())["jobs"]
    said = []
    for answer in (WRONG, f"{WRONG}\n\n[SILENT]"):
        opening = call("data_open", path=str(hermes.workdir / "sales.csv"))
        hermes.model.steps.extend([opening, call("data_query", sql=BY_REGION), answer])
        hermes.run(hermes.command("cron", "run", job["id"]))
        output = max(hermes.home.glob(f"cron/output/{job['id']}/*.md"))
        said.append(output.read_text("utf-8").rpartition("## Response")[2].strip())
    assert said[0].endswith("1 flagged:\n- 999: q1 has 250 for South")
    assert said[1].endswith("[SILENT]")


def test_tools_behind_tool_search_are_announced_and_work(start_hermes, newer_python):
    hermes = start_hermes(newer_python, tools={"tool_search": {"enabled": "on"}})
    deferred = call("tool_call", name="data_query", arguments={"sql": BY_REGION})
    (outcome,) = hermes.converse([turn("Total of sales.csv?", deferred, RIGHT)])["turns"]
    assert "use data_open and data_query" in hermes.model.requests[0]["messages"][0]["content"]
    assert outcome["answer"].endswith("traced (q1).")


def test_hermes_suite_is_the_same_program(start_hermes, hermes_python):
    hermes = start_hermes(hermes_python)

    def run(*words):
        return hermes.run(hermes.command("suite", *words))

    query = run("--json", "data", "query", "sales.csv", BY_REGION)
    assert (json.loads(query.stdout)["receipt"], query.returncode) == ("q1", 0)
    assert "hermes suite COMMAND" in run("--help").stdout
    assert run("doctor").returncode == 0
    assert (run("data", "rerun", "q9").returncode, run("data", "nonsense").returncode) == (1, 2)


def test_the_demo_shows_the_real_thing(typed):
    text, code = typed("demo")
    assert code == 0
    assert "The model is scripted" in text
    assert "Number check: 3 of 3 numbers traced (q1)." in text
    assert "- 999: q2 has 4" in text
    assert "has shrunk from" in text
    assert "+ Staging deploys from the release branch" in text
