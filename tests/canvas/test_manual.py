from pathlib import Path


def test_every_command_on_the_page_works(agent, manual, suite, write):
    write("coupons.py", "old = 1\n")
    agent.draw({"id": "coupons", "files": ["coupons.py"]}, {"id": "docs"})
    agent.shell("echo new = 2 > coupons.py; echo later > notes.txt")
    results = [suite(*words) for words in manual("docs/canvas.md")]
    assert {result["status"] for result in results} == {"ok"}
    assert "+new = 2" in results[1]["files"][0]["diff"]
    assert "keep the old codes" in agent.hears()
    assert (Path("notes.txt").exists(), Path("plan.md").exists()) == (False, True)
    assert Path("coupons.py").read_text() == "old = 1\n"
