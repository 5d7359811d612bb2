"""The formats in which Hermes talks to providers, by its name for each."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import SimpleNamespace as Fields
from typing import Any, Protocol
from uuid import uuid4

from ...core.model_io import Answer, Changes, Message, OfferedTool, Request, ToolCall, Usage

Json = Mapping[str, Any]
_NOT_TEXT = re.compile("image|audio|video|file|document")


class Wire(Protocol):
    def request(self, sent: Json) -> Request: ...

    def changed(self, sent: Json, changes: Changes) -> Json:
        """A copy, or `sent` itself if nothing changes."""

    def answer(self, response: Any) -> Answer: ...

    def usage(self, response: Any) -> Usage: ...

    def response(self, answer: Answer, model: str) -> object:
        """What the provider's library would have returned. Its lack of usage bills nothing."""


class _ChatCompletions:
    def request(self, sent: Json) -> Request:
        tools = (tool["function"] for tool in sent.get("tools") or () if "function" in tool)
        return Request(
            sent["model"],
            tuple(map(self._message, sent["messages"])),
            tuple(_offered(tool, "parameters") for tool in tools),
            sent.get("max_tokens") or sent.get("max_completion_tokens") or 0,
        )

    def _message(self, message: Json) -> Message:
        calls = tuple(
            ToolCall(call["function"]["name"], _parsed(call["function"]["arguments"]), call["id"])
            for call in message.get("tool_calls") or ()
        )
        said = _said(message["role"], message.get("content"), message.get("tool_call_id", ""))
        return said._replace(tool_calls=calls)

    def changed(self, sent: Json, changes: Changes) -> Json:
        if changes.results:
            messages = _swapped(sent["messages"], "tool_call_id", "content", changes.results)
            sent = {**sent, "messages": messages}
        return _rerouted(sent, changes)

    def answer(self, response: Any) -> Answer:
        message = response.choices[0].message
        calls = (
            ToolCall(call.function.name, _parsed(call.function.arguments), call.id)
            for call in message.tool_calls or ()
        )
        return Answer(_said("assistant", message.content).text, tuple(calls))

    def usage(self, response: Any) -> Usage:
        names = "prompt_tokens", "completion_tokens", "prompt_tokens_details.cached_tokens"
        return Usage(*(_count(response, name) for name in names))

    def response(self, answer: Answer, model: str) -> object:
        calls = [
            Fields(id=_call_id(), type="function", function=_function(call))
            for call in answer.tool_calls
        ]
        message = Fields(role="assistant", content=answer.text or None, tool_calls=calls or None)
        choice = Fields(index=0, message=message, finish_reason="tool_calls" if calls else "stop")
        return Fields(model=model, choices=[choice], usage=None)


class _AnthropicMessages:
    def request(self, sent: Json) -> Request:
        system = [_said("system", sent["system"])] if sent.get("system") else []
        tools = (_offered(tool, "input_schema") for tool in sent.get("tools") or ())
        return Request(
            sent["model"],
            (*system, *(part for message in sent["messages"] for part in self._split(message))),
            tuple(tool._replace(name=self._name(tool.name)) for tool in tools),
            sent.get("max_tokens") or 0,
        )

    def _split(self, message: Json) -> Iterator[Message]:
        """Here the results of tools are parts of a user's message."""
        content = message["content"]
        blocks = content if isinstance(content, list) else []
        results = [block for block in blocks if block["type"] == "tool_result"]
        yield from (_said("tool", block.get("content"), block["tool_use_id"]) for block in results)
        if not results or len(results) < len(blocks):
            uses = (block for block in blocks if block["type"] == "tool_use")
            calls = tuple(ToolCall(self._name(u["name"]), u["input"], u["id"]) for u in uses)
            yield _said(message["role"], content)._replace(tool_calls=calls)

    def changed(self, sent: Json, changes: Changes) -> Json:
        if changes.results:
            messages = [
                {**m, "content": _swapped(m["content"], "tool_use_id", "content", changes.results)}
                for m in sent["messages"]
            ]
            sent = {**sent, "messages": messages}
        if changes.model:  # each model has its own form of these, or none
            sent = {k: v for k, v in sent.items() if k not in ("thinking", "output_config")}
        return _rerouted(sent, changes)

    def _name(self, sent: str) -> str:
        """With a subscription, Hermes puts a prefix before the names of its own tools."""
        return sent.removeprefix("mcp__") if sent.count("__") == 1 else sent

    def answer(self, response: Any) -> Answer:
        uses = (block for block in response.content if block.type == "tool_use")
        return Answer(
            "\n".join(block.text for block in response.content if block.type == "text"),
            tuple(ToolCall(self._name(use.name), use.input, use.id) for use in uses),
        )

    def usage(self, response: Any) -> Usage:
        cached = _count(response, "cache_read_input_tokens")
        fresh = _count(response, "input_tokens") + _count(response, "cache_creation_input_tokens")
        return Usage(fresh + cached, _count(response, "output_tokens"), cached)

    def response(self, answer: Answer, model: str) -> object:
        text = [Fields(type="text", text=answer.text)] if answer.text else []
        uses = [
            Fields(type="tool_use", id=_call_id(), name=call.name, input=dict(call.arguments))
            for call in answer.tool_calls
        ]
        reason = "tool_use" if uses else "end_turn"
        return Fields(model=model, content=text + uses, stop_reason=reason, usage=None)


class _Responses:
    def request(self, sent: Json) -> Request:
        system = [Message("system", sent["instructions"])] if sent.get("instructions") else []
        tools = (tool for tool in sent.get("tools") or () if "name" in tool)
        return Request(
            sent["model"],
            (*system, *filter(None, map(self._message, sent["input"]))),
            tuple(_offered(tool, "parameters") for tool in tools),
            sent.get("max_output_tokens") or 0,
        )

    def _message(self, item: Json) -> Message | None:
        if item.get("type") == "function_call":
            call = ToolCall(item["name"], _parsed(item["arguments"]), item["call_id"])
            return Message("assistant", "", (call,))
        if item.get("type") == "function_call_output":
            return _said("tool", item["output"], item["call_id"])
        return _said(item["role"], item.get("content")) if "role" in item else None

    def changed(self, sent: Json, changes: Changes) -> Json:
        if changes.results:
            sent = {**sent, "input": _swapped(sent["input"], "call_id", "output", changes.results)}
        return _rerouted(sent, changes)

    def answer(self, response: Any) -> Answer:
        parts = (p for item in response.output if item.type == "message" for p in item.content)
        calls = (item for item in response.output if item.type == "function_call")
        return Answer(
            "\n".join(part.text for part in parts if part.type == "output_text"),
            tuple(ToolCall(call.name, _parsed(call.arguments), call.call_id) for call in calls),
        )

    def usage(self, response: Any) -> Usage:
        names = "input_tokens", "output_tokens", "input_tokens_details.cached_tokens"
        return Usage(*(_count(response, name) for name in names))

    def response(self, answer: Answer, model: str) -> object:
        parts = [Fields(type="output_text", text=answer.text)]
        said = [Fields(type="message", role="assistant", status="completed", content=parts)]
        calls = [
            Fields(type="function_call", call_id=_call_id(), **vars(_function(call)))
            for call in answer.tool_calls
        ]
        output = (said if answer.text else []) + calls
        return Fields(model=model, status="completed", output=output, usage=None)


WIRES: Mapping[str, Wire] = {
    "chat_completions": _ChatCompletions(),
    "anthropic_messages": _AnthropicMessages(),
    "codex_responses": _Responses(),
}


def _rerouted(sent: Json, changes: Changes) -> Json:
    if not changes.model:
        return sent
    limits = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    given = {k: sent[k] for k in limits if isinstance(sent.get(k), int)}
    lowered = {k: min(limit, changes.most_tokens or limit) for k, limit in given.items()}
    return {**sent, "model": changes.model, **lowered}


def _swapped(items: Any, id_key: str, text_key: str, texts: Mapping[str, str]) -> Any:
    if not isinstance(items, list):
        return items
    return [
        {**item, text_key: texts[item[id_key]]}
        if text_key in item and str(item.get(id_key)) in texts
        else item
        for item in items
    ]


def _said(role: str, content: object, answers: str = "") -> Message:
    """Content is a string or a list of parts."""
    role = "system" if role == "developer" else role
    if not isinstance(content, list):
        return Message(role, content if isinstance(content, str) else "", answers=answers)
    parts = [part if isinstance(part, Mapping) else {"text": part} for part in content]
    text = "\n".join(part["text"] for part in parts if part.get("text"))
    media = sum(bool(_NOT_TEXT.search(str(part.get("type")))) for part in parts)
    return Message(role, text, (), answers, media)


def _offered(tool: Json, schema: str) -> OfferedTool:
    return OfferedTool(str(tool["name"]), tool.get("description") or "", tool.get(schema) or {})


def _parsed(arguments: object) -> Json:
    """Models do write arguments that are not JSON."""
    with suppress(ValueError, RecursionError):
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    return arguments if isinstance(arguments, Mapping) else {}


def _function(call: ToolCall) -> Fields:
    return Fields(name=call.name, arguments=json.dumps(dict(call.arguments), ensure_ascii=False))


def _call_id() -> str:
    return f"call_{uuid4().hex[:24]}"


def _count(response: object, path: str) -> int:
    found = response
    for name in ("usage", *path.split(".")):
        found = found.get(name) if isinstance(found, Mapping) else getattr(found, name, None)
    return found if isinstance(found, int) else 0
