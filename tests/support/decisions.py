"""The labelled cases of decisions, and skills to choose among."""

import json
from pathlib import Path

CASES = Path(__file__).parents[1] / "decisions" / "cases"


def groups(name):
    """A file of lines under [headings]."""
    found = {}
    for line in (CASES / name).read_text("utf-8").splitlines():
        if line.startswith("[") and line.endswith("]") and " " not in line:
            group = found.setdefault(line[1:-1], [])
        elif line and not line.startswith("#"):
            group.append(line)
    return found


def passages(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


def install_skills(home, skills):
    for skill in skills:
        (folder := home / "skills" / skill["name"]).mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\n{json.dumps(skill)}\n---\n# Steps\n", "utf-8")
