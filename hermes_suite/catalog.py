"""Everything that the suite offers. A new feature is one line here."""

from .admin.features import demo, doctor, off, on, status
from .admin.interface import ui
from .admin.waiting import approve, inbox, jobs, reject
from .core.suite import Suite
from .features.audit.feature import AUDIT
from .features.canvas.feature import CANVAS
from .features.checkpoints.feature import CHECKPOINTS
from .features.data.feature import DATA
from .features.decisions.feature import DECISIONS
from .features.focus.feature import FOCUS
from .features.habits.feature import HABITS
from .features.kata.feature import KATA
from .features.sync.feature import SYNC

SUITE = Suite(
    commands=(status, doctor, on, off, inbox, approve, reject, jobs, ui, demo),
    features=(DATA, CHECKPOINTS, SYNC, CANVAS, KATA, AUDIT, FOCUS, HABITS, DECISIONS),
)
