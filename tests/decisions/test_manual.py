"""The lines of docs/decisions.md, in order."""


def test_every_line_succeeds(manual, suite, skills, write):
    write("page.txt", "We are open from nine to five.")
    for words in manual("docs/decisions.md"):
        consent = ["--yes"] if "backend" in words else []
        result = suite(*words, *consent)
        assert result["status"] == "ok", (words, result)
