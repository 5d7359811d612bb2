"""What each agent on a plan has yet to hear, and how often the user has heard the same footer."""

from .plan import Plan
from .states import UNPROVEN, Standing
from .store import Store
from .wording import on_states, on_writes
from .workspace.watch import Watch

_REPEATED_AT_MOST = 3


class Teller:
    def __init__(self, watch: Watch, plan: Plan) -> None:
        self._watch = watch
        self._states = {box.id: box.state for box in plan.boxes.values()}
        self._remarks: list[str] | None = None
        self._copied: set[tuple[int, str]] = set()
        self._mail: dict[str, list[str]] = {}
        self._footer, self._repeats = "", 0

    @property
    def has_observations(self) -> bool:
        return bool(self._watch.unreported) or self._remarks is not None

    @property
    def has_tired(self) -> bool:
        """The work has stopped, and the user knows what is left."""
        return self._repeats >= _REPEATED_AT_MOST

    def after_check(self, remarks: list[str]) -> None:
        self._remarks = [*(self._remarks or ()), *remarks]

    def shown(self, standing: Standing) -> None:
        """The agent has seen the whole plan."""
        self._states = {name: verdict.state for name, verdict in standing.verdicts.items()}
        self._watch.unreported.clear()
        if standing.having(*UNPROVEN):
            self._repeats = 0

    def notes(self, store: Store, session: str) -> list[str]:
        """The main agent gets each once. A subagent also gets those on its box or the plan."""
        subagents, waiting = self._watch.writers.subagents, store.notes(self._watch.number)
        for note in (n for n in waiting if (n["rowid"], n["text"]) not in self._copied):
            self._copied.add((note["rowid"], note["text"]))
            for other in (other for other, box in subagents.items() if note["box"] in ("", box)):
                self._mail.setdefault(other, []).append(note["text"])
        if session in subagents:
            return self._mail.pop(session, [])
        self._copied.clear()
        return [note["text"] for note in waiting if store.take_note(note)]

    def observations(self, standing: Standing, session: str) -> list[str]:
        own = self._watch.writers.subagents.get(session)
        written, self._watch.unreported = self._watch.unreported, {}
        remarks, self._remarks = self._remarks or [], None
        moved = [
            verdict
            for name, verdict in standing.verdicts.items()
            if self._states.get(name) != verdict.state and (not own or name == own)
        ]
        self._states |= {verdict.box.id: verdict.state for verdict in moved}
        if not standing.is_over:
            self._repeats = 0
        return [*remarks, *on_states(moved), *on_writes(standing, written)]

    def unless_worn_out(self, footer: str, standing: Standing) -> str:
        """Repeated while boxes are unproven, but only a few times once the work has stopped."""
        self._repeats = self._repeats + 1 if footer == self._footer else 1
        self._footer = footer
        allowed = _REPEATED_AT_MOST if standing.having(*UNPROVEN) else 1
        return footer if self._repeats <= allowed else ""
