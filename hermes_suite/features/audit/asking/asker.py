"""Puts one task to the model, inside the budget, and notes the cost in the trail."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Thread
from typing import Any, NamedTuple, TypeVar

from ....core.errors import SuiteError
from ....core.text import truncate
from ....host.llm import client
from . import replies
from .budget import Budget
from .prompts import INSTRUCTIONS

T = TypeVar("T")

_MOST_TOKENS = 8000
_SECONDS = 300


class Unusable(SuiteError):
    """The model twice gave an answer in the wrong form."""


class Asker(NamedTuple):
    budget: Budget
    record: Callable[..., None]

    def text(self, task: str, material: Mapping[str, Any]) -> str:
        question = json.dumps({"task": task, **material}, ensure_ascii=False)
        with self.budget.call(client.estimate_tokens(INSTRUCTIONS[task] + question) + _MOST_TOKENS):
            reply = self._interruptibly(task, question)
            self.budget.spend(reply.tokens)
        self.record("asked", task=task, tokens=reply.tokens, model=reply.model)
        return replies.without_thinking(reply.text)

    def script(self, task: str, material: Mapping[str, Any]) -> str:
        return replies.script_in(self.text(task, material), task)

    def parsed(self, task: str, material: Mapping[str, Any], parse: Callable[[str], T]) -> T:
        """`parse` raises ValueError for an unusable answer, and the model gets one more try."""
        fault = ""
        for _ in range(2):
            answer = self.text(
                task, {**material, "fault_of_last_answer": fault} if fault else material
            )
            try:
                return parse(answer)
            except ValueError as error:
                fault = truncate(str(error), 300) if answer else "it is empty, or only thinking"
        raise Unusable(f"The model's answer for the {task} was twice unusable ({fault}).")

    def _interruptibly(self, task: str, question: str) -> client.Reply:
        """Hermes retries past a timeout, and a cancelled run should not wait for that."""
        reply: Future[client.Reply] = Future()

        def ask() -> None:
            limits: dict[str, Any] = {"most_tokens": _MOST_TOKENS, "seconds": _SECONDS}
            try:
                reply.set_result(
                    client.ask(INSTRUCTIONS[task], question, purpose="audit", **limits)
                )
            except Exception as error:
                reply.set_exception(error)

        Thread(target=copy_context().run, args=(ask,), daemon=True).start()
        while not wait([reply], 0.1).done:
            self.budget.check()
        return reply.result()
