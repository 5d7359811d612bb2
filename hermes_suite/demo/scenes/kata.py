"""Three conversations repeat a routine, and the fourth makes it in one call."""

from ...core.errors import SuiteError
from ..hermes import Hermes
from ..model import Json
from ..script import Scene, call, turn

_DAYS = ("monday", "tuesday", "wednesday", "thursday")


def by_hand(file: str, lines: int) -> Json:
    note = f"{file} has {lines} lines.\n"
    return turn(
        f"File the log {file}",
        call("read_file", path=file),
        call("terminal", command=f"wc -l {file}"),
        call("write_file", path=f"filed/{file.removesuffix('.log')}.md", content=note),
        "Filed.",
    )


def _repeat_and_approve(hermes: Hermes) -> None:
    for number, day in enumerate(_DAYS[:3]):
        hermes.converse([by_hand(f"{day}.log", number + 2)])
    if not (proposals := hermes.suite("kata", "mine")["proposals"]):
        raise SuiteError("The demo needs Hermes's terminal tool. To check it: hermes doctor")
    proposal = proposals[0]
    hermes.suite("kata", "rename", proposal["id"], "file-log")
    hermes.suite("approve", proposal["id"], "--yes")


SCENE = Scene(
    "kata: a routine from three earlier conversations, which you approved, runs as one call",
    {f"{day}.log": b"backup done\n" * (number + 2) for number, day in enumerate(_DAYS)},
    [
        {"slash": "/suite kata show file-log"},
        turn(
            "File the log thursday.log",
            call("kata_run", name="file-log", inputs={"path": "thursday.log"}),
            "Filed.",
        ),
        {"slash": "/suite kata list"},
    ],
    _repeat_and_approve,
)
