"""What focus says unasked, in Hermes's display language: English or Portuguese."""

from collections.abc import Callable

from ...core.profile import Profile
from ...host.files.locale import language

Say = Callable[..., str]

NUDGE = (
    'Focus: this has moved from “{}” to “{}”. Say "park it" to save that for later, or carry on.'
)
RAN = "Focus: the queue has run. To see what came of it: /suite focus queue"
PRIORITY = "A hidden priority? {} detours were about “{}”."
COST = "Shares are of active time. Messages: {}. Tokens: {}. Nudges: {}. Focus's own tokens: {}."
OVER_BUDGET = "The run reached its budget."

_PORTUGUESE = {
    NUDGE: 'Foco: a conversa foi de “{}” para “{}”. Diga "estaciona" para deixar isso para depois, '
    "ou siga em frente.",
    RAN: "Foco: a fila foi executada. Para ver o resultado: /suite focus queue",
    PRIORITY: "Uma prioridade oculta? {} desvios foram sobre “{}”.",
    COST: "Parcelas do tempo ativo. Mensagens: {}. Tokens: {}. Lembretes: {}. Tokens do Foco: {}.",
    OVER_BUDGET: "A execução atingiu o orçamento.",
    "Focus, week of {}": "Foco, semana de {}",
    "A sample week": "Uma semana de exemplo",
    "on goal": "nas metas",
    "on detours": "em desvios",
    "active time": "tempo ativo",
    "parked and done": "feito da fila",
    "Planned": "Planejado",
    "Actual": "Real",
    "% of the week": "% da semana",
    "Detours": "Desvios",
    "Unsorted": "Sem classificação",
    "Earlier goals": "Metas anteriores",
    "Done": "Feito",
    "Needs you": "Precisa de você",
    "Still parked": "Ainda na fila",
    "In full: {}": "Na íntegra: {}",
}


def speech(profile: Profile) -> Say:
    """A function from an English phrase, and the values for its gaps, to what the owner reads."""
    phrases = _PORTUGUESE if language(profile) == "pt" else {}
    return lambda phrase, *values: phrases.get(phrase, phrase).format(*values)
