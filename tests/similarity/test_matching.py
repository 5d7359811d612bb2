import random

import pytest

from hermes_suite.similarity.ranking import Index, likeness
from hermes_suite.similarity.words import terms, words


@pytest.mark.parametrize(
    "forms",
    [
        "migrate migrates migrated migrating migration migrations",
        "run runs running",
        "study studies studied studying",
        "invoice invoices Invoicing INVOICED",
        "class classes",
        "box boxes",
        "install installs installed installing installation",
        "deploy deploys deployed deploying deployment",
        "relatório relatorios",
        "отчёт отчета отчетами",
    ],
)
def test_inflections_are_one_term(forms):
    assert len(set(terms(forms))) == 1


def test_different_words_stay_apart():
    apart = "string str state station format form C++ C# bus"
    assert len(set(terms(apart))) == len(apart.split())


def test_only_telling_words_are_terms():
    assert terms("Can you please do that for me? I don't want 2 of them, it's ok") == []
    assert terms("user's parseConfig and snake_case") == terms("user parse config snake case")


def test_words_of_any_script():
    assert words("Ünïcode ＡＢＣ नमस्ते दुनिया 한국어") == [
        "unicode",
        "abc",
        "नमस्ते",
        "दुनिया",
        "한국어",
    ]
    assert terms("論文のデータを書く") == ["論文", "デー", "ータ", "書"]
    assert likeness("准备季度报告", "季度报告写完了吗") > 0.4


def test_rare_words_weigh_most():
    index = Index(
        {"js": "install packages with pnpm", "py": "install packages with uv", "x": "tea"}
    )
    first, second = index.rank("Installing it with pnpm")
    assert (first.key, second.key) == ("js", "py")
    assert first.shared == set(terms("install pnpm"))
    assert index.rank("the weather") == Index({}).rank("tea") == []


def test_any_text_matches_itself_fully():
    dice = random.Random(1)
    for _ in range(300):
        text = "".join(chr(dice.choice([32, dice.randrange(0x4000)])) for _ in range(40))
        scores = [match.score for match in Index({1: text}).rank(text)]
        assert scores == ([pytest.approx(1)] if terms(text) else [])
