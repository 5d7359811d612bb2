"""What in a workspace is looked at: all that is not ignored, and what is if a box spells it out."""

from ....core.profile import Profile
from ..plan import Plan
from .globs import Globs, compiled
from .ignoring import Ignores


class Scope:
    def __init__(self, profile: Profile, plan: Plan) -> None:
        self.root = plan.root
        self._hermes, self._state = profile.root.resolve(), profile.state.resolve()
        self._ignores = self._scanned_ignores = Ignores(self.root, self._hermes)
        self.follow(plan)

    def follow(self, plan: Plan) -> None:
        self.plan, self.globs = plan, plan.globs.with_tests
        self._scanned_globs = compiled((("", tuple(plan.scanned_globs)),))

    def reread_ignores(self) -> None:
        self._ignores = Ignores(self.root, self._hermes)

    def note_full_scan(self) -> None:
        self._scanned_ignores = self._ignores

    def admits(self, path: str) -> bool:
        is_own = path.endswith("/") and self.root / path == self._state
        return not is_own and self._admits(path, self.globs, self._ignores)

    def was_scanned(self, path: str) -> bool:
        """If so, and the index lacks it, it is new."""
        covered = self.plan.scanned_all or self._scanned_globs.owners(path)
        return bool(covered) and self._admits(path, self._scanned_globs, self._scanned_ignores)

    def may_open(self, path: str) -> bool:
        """Closing a database that Hermes has open would drop its locks."""
        is_database = path.endswith((".db", ".sqlite", ".sqlite3", "-wal", "-shm"))
        return not (is_database and (self.root / path).is_relative_to(self._hermes))

    def _admits(self, path: str, globs: Globs, ignores: Ignores) -> bool:
        depth = ignores.depth(path) or int(self.plan.only_boxes)
        return not depth or globs.reach(path, from_depth=depth)
