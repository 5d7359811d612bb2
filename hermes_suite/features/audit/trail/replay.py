"""An audit as its trail tells it. There is no other state, so a resumed run starts from here."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..experiments.design import Design, Judgement, design_from, speaks_of_every_case
from .storage import Entry

MOST_ATTEMPTS = 3


@dataclass
class Attempt:
    scripts: Entry
    measured: Entry | None = None


@dataclass
class Round:
    """The first test of a claim, or one that `improve` asked for."""

    notes: str = ""
    by: str = ""
    """Who wrote the notes: the `owner`, the `agent` or the `model`."""
    reference: str = ""
    design: Design | None = None
    attempts: list[Attempt] = field(default_factory=list)
    abandoned: Entry | None = None

    @property
    def measured(self) -> Entry | None:
        return self.attempts[-1].measured if self.attempts else None

    @property
    def verdict(self) -> Judgement | None:
        """None while there is work left. Only a crash leaves any."""
        last = self.abandoned or self.measured
        if not last or (last["gate"] == "crash" and len(self.attempts) < MOST_ATTEMPTS):
            return None
        return Judgement(last["verdict"], last["gate"], last["reason"])


@dataclass
class Claim:
    id: str
    quote: str
    page: int
    statement: str
    kind: str
    compute: str
    untestable: str
    """Why it cannot be tested here, if so."""
    rounds: list[Round] = field(default_factory=list)
    """Empty unless it was chosen for testing."""
    every_case: bool = False

    @property
    def is_about_every_case(self) -> bool:
        """The model's word is not needed where the paper's own says so."""
        return (
            self.every_case
            or speaks_of_every_case(self.quote)
            or speaks_of_every_case(self.statement)
        )

    @property
    def is_waiting(self) -> bool:
        return bool(self.rounds) and not self.rounds[-1].verdict


class Audit:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries: list[Entry] = []
        self.claims: dict[str, Claim] = {}
        for entry in entries:
            self.take(entry)

    @property
    def opened(self) -> Entry:
        return self.entries[0]

    @property
    def ending(self) -> Entry | None:
        """How the latest run ended, if it came to say so."""
        marks = self.all("started", "ended")
        return marks[-1] if marks and marks[-1]["kind"] == "ended" else None

    @property
    def is_read(self) -> bool:
        return bool(self.all("claims"))

    @property
    def has_work_left(self) -> bool:
        return not self.is_read or any(claim.is_waiting for claim in self.claims.values())

    def all(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self.entries if entry["kind"] in kinds]

    def take(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry["kind"] == "claims":
            for found in entry["claims"]:
                rounds = [Round()] if found["id"] in entry["chosen"] else []
                self.claims[found["id"]] = Claim(**found, rounds=rounds)
        elif entry["kind"] == "round":
            added = Round(entry["notes"], entry["by"], entry["reference"])
            self.claims[entry["claim"]].rounds.append(added)
        elif entry.get("claim"):
            _advance(self.claims[entry["claim"]].rounds[-1], entry)


def _advance(current: Round, entry: Entry) -> None:
    match entry["kind"]:
        case "review":
            current.notes = entry["notes"]
        case "design":
            current.design = design_from(entry["design"])
        case "scripts":
            current.attempts.append(Attempt(entry))
        case "measured":
            current.attempts[-1].measured = entry
        case "abandoned":
            current.abandoned = entry
