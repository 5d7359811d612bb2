import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "kata.md"


def test_every_command_on_the_page_works(manual, suite, history, filing):
    history(map(filing, range(4)))
    results = [
        suite(*words, *["--yes"] * (words[0] == "approve")) for words in manual("docs/kata.md")
    ]
    assert {result["status"] for result in results} == {"ok"}
    assert [kata["state"] for kata in results[-1]["katas"]] == ["active"]


def test_the_page_s_file_runs(suite, write, agent):
    (text,) = re.findall(r"(?s)```yaml\n(.*?)```", PAGE.read_text("utf-8"))
    suite("approve", suite("kata", "import", write("count.yaml", text))["id"], "--yes")
    found = {"total_count": 1, "files": ["notes/a b.md"]}
    assert agent.run(found, name="count-todos", folder="notes")["status"] == "ok"
    assert agent.made[1] == ("terminal", {"command": "grep -c TODO 'notes/a b.md'"})
