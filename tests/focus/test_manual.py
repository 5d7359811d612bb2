from .test_evaluation import CASES


def test_every_line_of_the_manual_runs(manual, suite, write):
    write("cases.txt", CASES)
    for words in manual("docs/focus.md"):
        confirmed = ["--yes"] * (words[1] == "schedule")
        assert suite(*words, *confirmed)["status"] == "ok", words
