from scripts.generate import generated


def test_generated_files_match_the_declarations():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert stale == [], "run: make generate"
