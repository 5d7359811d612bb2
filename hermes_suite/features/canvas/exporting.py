"""A plan as Markdown or Mermaid, in which titles and paths stay text."""

import re

from ...core.command import Call, Result
from ...core.errors import SuiteError
from ...core.paths import typed_path

_COLOURS = {"done": "#c8e6c9", "failed": "#ffcdd2", "stale": "#ffe0b2", "doing": "#bbdefb"}


def export(call: Call, plan: Result, form: str, out: str) -> Result:
    texts = {"markdown": _markdown(plan), "mermaid": _mermaid(plan)}
    if not out:
        return {"text": texts[form], **texts}
    path = typed_path(call.cwd, out)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(texts["mermaid" if path.suffix.lower() == ".mmd" else form] + "\n")
    except FileExistsError as error:
        raise SuiteError(f"{path} exists. Give another name, or delete it first.") from error
    return {"path": str(path)}


def _markdown(plan: Result) -> str:
    lines = [f"# {_plain(plan['title'])}", "", f"{plan['done']} of {plan['total']} done.", ""]
    lines += [plan["notice"], ""] * bool(plan["notice"])
    for box in plan["boxes"]:
        tick = "x" if box["state"] == "done" else " "
        lines.append(f"- [{tick}] **{_plain(box['title'])}** ({_plain(box['id'])}): {box['state']}")
        details = {
            "after": _plain(", ".join(box["after"])),
            "check": box["check"] and _code(box["check"]),
            "changed": ", ".join(map(_code, box["changed"])),
            "answer": _plain(box["answer"]),
            "warning": _plain("; ".join(box["warnings"])),
        }
        lines += [f"  - {name}: {text}" for name, text in details.items() if text]
    if plan["unplanned"]:
        lines += ["", f"Unplanned: {', '.join(map(_code, plan['unplanned']))}"]
    return "\n".join([*lines, "", "```mermaid", _mermaid(plan), "```"])


def _mermaid(plan: Result) -> str:
    """Nodes are numbered, since an id such as `end` is a keyword there."""
    nodes = {box["id"]: f"n{number}" for number, box in enumerate(plan["boxes"], 1)}
    lines = ["flowchart TD"]
    for box in plan["boxes"]:
        title = re.sub(r"[^\w ,.-]", lambda sign: f"#{ord(sign[0])};", box["title"])
        style = f":::{box['state']}" * (box["state"] in _COLOURS)
        lines.append(f'  {nodes[box["id"]]}["{title} ({box["state"]})"]{style}')
    lines += [f"  {nodes[n]} --> {nodes[box['id']]}" for box in plan["boxes"] for n in box["after"]]
    lines += [f"  classDef {state} fill:{colour},color:#000" for state, colour in _COLOURS.items()]
    return "\n".join(lines)


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|&~!]", r"\\\g<0>", " ".join(text.split()))


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{' '.join(text.splitlines())}{padding}{fence}"
