"""The jobs: storing conversations, and each hour also reading back and pruning."""

from ...core.command import Call
from ...core.errors import SuiteError
from ...snapshots import conversation_store, search_index
from ...snapshots.journal import open_vault
from ...snapshots.settings import BRAIN, CONVERSATIONS, HISTORY, UPKEEP
from .create import create_checkpoint
from .doctor import telling_of_failure
from .prune import prune_vault
from .verify import read_back


def run(call: Call) -> str:
    """Conversations come first, since the last turn before an exit may be among them."""
    problem = None
    try:
        _store_all_conversations(call)
    except (SuiteError, OSError) as error:  # which pruning may cure, by making room
        problem = error
    with telling_of_failure(call.profile, UPKEEP):
        search_index.build(call.profile, call.progress)
        read_back(call)
        pruned = prune_vault(call)
    with telling_of_failure(call.profile, BRAIN):
        created = create_checkpoint(call, "", with_history=False)
    if problem:
        raise problem
    return f"checkpoint {created['id']}; {pruned['removed']} pruned"


def store_conversations(call: Call) -> str:
    with telling_of_failure(call.profile, CONVERSATIONS):
        conversation_store.save_conversations(call.profile)
    return "stored"


def _store_all_conversations(call: Call) -> None:
    if call.profile.get(HISTORY):
        with telling_of_failure(call.profile, CONVERSATIONS), open_vault(call.profile) as vault:
            conversation_store.store_all(vault, call.profile, call.progress, rolling=True)
