"""A seeded Hermes home: at scale 1, about 1,500 files and 31,000 messages in 200 MB.

Every fake credential holds SECRET, and every file that a checkpoint must leave out holds CACHE.
"""

import itertools
import json
import math
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

SECRET, CACHE = "PLANTED-SECRET", "PLANTED-CACHE"
CONFIG = f"""\
# Edited by hand.
model:
  default: example/model-large  # the everyday model
  api_key: fake-{SECRET}-1  # stays on this machine
  # api_key: old-{SECRET}-2
memory:
  memory_char_limit: 2200
plugins:
  enabled: [hermes-suite]
mcp_servers:
  notes:
    command: notes-mcp
    args: ["--token", "fake-{SECRET}-3"]
    env:
      NOTES: fake-{SECRET}-4
"""
_SYLLABLES = [c + v for c in ("", *"bcdlmnprst") for v in ("a", "e", "i", "on", "er")]
_CATEGORIES = ("writing", "devops", "research", "data", "finance", "home", "coding", "media")


class Prose:
    """Zipf-distributed words and phrases, which compress about as well as English."""

    def __init__(self, seed):
        fixed, self.pick = random.Random(0), random.Random(seed)
        words = [
            "".join(fixed.choices(_SYLLABLES, k=1 + min(n // 60, 1 + n % 3))) for n in range(6000)
        ]
        stream = iter(fixed.choices(words, cum_weights=_zipf(6000, 2), k=60_000))
        self._phrases = [" ".join(itertools.islice(stream, 1 + n % 4)) for n in range(20_000)]
        self._weights = _zipf(20_000, 6)

    def text(self, median, spread=0.8):
        size = min(self.pick.lognormvariate(math.log(median), spread), median * 40)
        phrases = self.pick.choices(self._phrases, cum_weights=self._weights, k=int(size / 15) + 1)
        return " ".join(p + ".\n" * (n % 6 == 5) for n, p in enumerate(phrases)).strip()


def _zipf(count, offset):
    return list(itertools.accumulate(1 / (rank + offset) for rank in range(count)))


def write_brain(home: Path, skills: int, seed=0):
    prose = Prose(seed)

    def write(name, text, mode=0o644):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, "utf-8")
        (home / name).chmod(mode)

    write("config.yaml", CONFIG, 0o600)
    write("SOUL.md", prose.text(1500))
    for name, first in (
        ("MEMORY", "Staging deploys from the release branch."),
        ("USER", "Prefers metric units."),
    ):
        write(
            f"memories/{name}.md",
            "\n§\n".join([first, *(prose.text(90, 0.1) for _ in range(9))]),
            0o600,
        )
    for number in range(skills):
        name = f"skill-{number}" if number else "field-notes"
        folder = f"skills/{_CATEGORIES[number % 8]}/{name}"
        write(
            f"{folder}/SKILL.md",
            f"---\nname: {name}\ndescription: A skill.\n---\n{prose.text(6000, 0.4)}",
        )
        for part, suffix, count, size in (
            ("references", "md", 6, 4500),
            ("scripts", "py", 2, 2500),
            ("templates", "json", 1, 900),
        ):
            for n in range(count):
                write(
                    f"{folder}/{part}/{n}.{suffix}",
                    prose.text(size),
                    0o755 if suffix == "py" else 0o644,
                )
    job = {
        "id": "0a1b",
        "name": "digest",
        "prompt": "Sum up.",
        "schedule": {"kind": "interval", "minutes": 30},
    }
    state = {"enabled": True, "state": "scheduled", "next_run_at": "2099-01-01T09:00:00+00:00"}
    write(
        "cron/jobs.json",
        json.dumps({"jobs": [job | state | {"repeat": {"times": None, "completed": 7}}]}),
        0o600,
    )
    write("scripts/watch.sh", "#!/bin/sh\ndf -h .\n", 0o755)
    for name in (".env", "auth.json", "mcp-tokens/notes.json", "skills/writing/field-notes/.env"):
        write(name, f"KEY=fake-{SECRET}", 0o600)
    for name in (
        "logs/agent.log",
        "skills/.usage.json",
        "scripts/__pycache__/a.pyc",
        "plugins/hermes-suite/a.txt",
    ):
        write(name, CACHE)


def add_messages(home: Path, count: int, seed=0):
    """In the schema that the installed Hermes makes, unless the database exists."""
    if not (home / "state.db").exists():
        make = "from hermes_state import SessionDB; SessionDB().close()"
        subprocess.run(
            [sys.executable, "-c", make], env=os.environ | {"HERMES_HOME": str(home)}, check=True
        )
    prose, prompt = Prose(seed), Prose(0).text(12_000, 0)
    with closing(sqlite3.connect(home / "state.db", timeout=30)) as db, db:
        while count > 0:
            (number,) = db.execute("SELECT count(*) FROM sessions").fetchone()
            session, size = f"s{seed}-{number:05}", min(count, 4 * prose.pick.randint(2, 28))
            db.execute(
                "INSERT INTO sessions (id, source, system_prompt, started_at, title, "
                "message_count) VALUES (?, 'cli', ?, ?, ?, ?)",
                (session, prompt, 1.7e9 + number / 3, f"Talk {seed} {number}", size),
            )
            turn = (
                ("user", 120, 0.8),
                ("assistant", 150, 0.2),
                ("tool", 1300, 1.0),
                ("assistant", 500, 0.8),
            )
            rows = [
                (session, role, prose.text(*shape), 1.7e9 + n / 7)
                for n, (role, *shape) in zip(range(size), itertools.cycle(turn), strict=False)
            ]
            values = ", ".join(["(?, ?, ?, ?)"] * size)
            db.execute(
                f"INSERT INTO messages (session_id, role, content, timestamp) VALUES {values}",
                [*itertools.chain(*rows)],
            )
            count -= size
