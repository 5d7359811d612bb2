from tests.support.home import add_messages

from .test_upkeep import sql


def test_every_line_of_the_page_runs(brain, checkpoints, manual, typed):
    add_messages(brain, 20)
    sql(brain, "UPDATE sessions SET title = 'Trip planning' WHERE id = 's0-00000'")
    memory = brain / "memories" / "MEMORY.md"
    made = []
    for text in ("The staging server is old.", "One.", "Two.", "Three."):
        memory.write_text(text)
        (brain / "skills" / "writing" / "field-notes" / "SKILL.md").write_text(text)
        made.append(checkpoints("create")["id"])
    for words in manual("docs/checkpoints.md"):
        answer = ["--yes"] * (words[1] in ("restore", "undo"))
        printed, code = typed(*(word.replace("8fb444a0", made[0]) for word in words), *answer)
        assert code == 0, (words, printed)
