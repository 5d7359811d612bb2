"""A memory is lost and brought back."""

from ..script import Scene, call, turn

_DEPLOYING = (
    "Staging deploys from the release branch, never on a Friday, and only after the database "
    "backup has been checked."
)

SCENE = Scene(
    "checkpoints: a lost memory is noticed, and only you can bring it back",
    {},
    [
        turn(
            "Remember how we deploy.",
            call("memory", target="memory", action="add", content=_DEPLOYING),
            "Noted.",
        ),
        turn(
            "Tidy up your notes.",
            call("memory", target="memory", action="remove", old_text="Staging"),
            call("terminal", command="hermes suite checkpoints prune"),
            "I removed what looked stale.",
        ),
        {"slash": "/suite checkpoints log --last 1"},
        {"slash": "/suite checkpoints restore latest~1 --entry staging --yes"},
    ],
)
