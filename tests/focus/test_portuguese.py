import ast
from pathlib import Path

from hermes_suite.features.focus import translation, views


def test_every_phrase_of_a_view_is_translated_with_its_gaps():
    phrases = translation._portuguese()
    said = {
        node.args[0].value
        for node in ast.walk(ast.parse(Path(views.__file__).read_text("utf-8")))
        if getattr(getattr(node, "func", None), "id", "") == "_say"
        and isinstance(node.args[0], ast.Constant)
    }
    assert len(said) > 20
    assert said | {translation.NUDGE, translation.RAN, translation.COST} <= phrases.keys()
    assert all(english.count("{") == ours.count("{") for english, ours in phrases.items())


def test_commands_read_and_answer_it(typed, say, monkeypatch):
    monkeypatch.setenv("HERMES_LANGUAGE", "pt-BR")
    say("Stripe keys")
    shown = {
        "park pipas {0}": "Estacionado como p1: pipas {0}",
        "fix desvio": "agora conta como: desvio",
        "snooze hoje": "Sem lembretes até",
        "schedule sexta-feira às 17h30 --yes": "sextas às 17:30",
    }
    for words, text in shown.items():
        assert text in " ".join(typed("focus", *words.split())[0].split())
