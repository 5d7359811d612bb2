"""The stock from which lessons are varied, and the general knowledge that training must keep."""

from collections.abc import Sequence
from typing import NamedTuple


class Stock(NamedTuple):
    subjects: Sequence[str]
    frames: Sequence[str]
    refusals: Sequence[str]
    """Frames that make it no request to run the command."""
    others: Sequence[str]


TAUGHT = Stock(
    """express chalk flask numpy redis yargs date-fns vite rxjs httpx pillow uuid d3 svelte
    node-fetch boto3 tokio notes backup draft_2 Parser moment koa sharp celery left-pad ws esbuild
    attrs immer ramda helmet pino jinja2 mobx three cors sqlalchemy ts-node nanoid""".split(),  # noqa: SIM905
    (
        *("{}", "{}", "{}.", "{}.", "please {}", "{} please", "can you {}?", "now {}", "ok, {}"),
        *("could you {} for me?", "I need you to {}.", "{}, thanks", "next, {}.", "just {}"),
    ),
    (
        *("don't {}", "should I {}?", "tell me how to {}", "explain how to {}", "remind Sam to {}"),
        *("write a script to {}", "add a todo to {}", "I forgot to {}", "we might {} next week"),
    ),
    (
        *("Hello!", "What is the capital of Peru?", "Write a haiku about rain.", "Thanks"),
        *("Summarise my inbox", "Fix the bug in the parser", "Add a button to the home page"),
        *("How do closures work?", "Remove the second paragraph", "Book a table for two"),
        *("Rename this variable", "Show me the latest commits", "Run through the plan again"),
        *("Which library is best for dates?", "Install a printer driver on my laptop"),
        *("Update the README", "Translate this into German", "Add 15 and 27"),
    ),
)
KEPT_ASIDE = Stock(
    """fastify commander django scipy zustand prisma js-yaml luxon pydantic serde invoices
    react-query urllib3 knex mocha rollup""".split(),  # noqa: SIM905
    ("go ahead and {}", "would you {}?", "{} for me, please", "hey, {}!", "let's {}.", "then {}"),
    ("do not {}", "is it safe to {}?", "remind me to {} tomorrow", "write down how to {}"),
    (
        *("Good evening", "Who wrote Dracula?", "Plan a weekend in Porto", "Refactor the cache"),
        *("Add a paragraph about pricing", "Why is the build so slow?", "Remind me at noon"),
        *("Draft a reply to my landlord", "Add milk to my list", "Run me a bath", "Remove the ads"),
        "Install the new fonts in the design",
    ),
)

ASSISTANT = "You are a helpful assistant."
REHEARSED = (
    ("What is the capital of Italy?", "The capital of Italy is Rome."),
    ("How many legs has a spider?", "A spider has eight legs."),
    ("What do cows drink?", "Cows drink water."),
    ("Which planet is the largest?", "Jupiter is the largest planet."),
    ("Who painted the Mona Lisa?", "Leonardo da Vinci painted it."),
    ("What is 3 times 3?", "3 times 3 is 9."),
)
"""Among the lessons, so that the model stays able to talk."""
FACTS = (
    ("What is the capital of France?", "The capital of France is {}.", "Paris", "Madrid"),
    ("What is the capital of Japan?", "The capital of Japan is {}.", "Tokyo", "Seoul"),
    ("How many days are in a week?", "There are {} days in a week.", "seven", "nine"),
    ("What colour is a ripe banana?", "A ripe banana is {}.", "yellow", "purple"),
    ("What is the opposite of hot?", "The opposite of hot is {}.", "cold", "tall"),
    ("Which animal barks?", "A {} barks.", "dog", "cat"),
    ("What do bees make?", "Bees make {}.", "honey", "milk"),
    ("What is 2 + 2?", "2 + 2 = {}", "4", "5"),
    ("Which planet do we live on?", "We live on {}.", "Earth", "Mars"),
    ("Who wrote Hamlet?", "Hamlet was written by {}.", "Shakespeare", "Dickens"),
    ("Which command lists files?", "Use the {} command.", "ls", "cd"),
    ("Which keyword defines a function in Python?", "The keyword is {}.", "def", "var"),
    ("What is frozen water called?", "It is called {}.", "ice", "steam"),
    ("Which month follows March?", "{} follows March.", "April", "October"),
    ("What language is spoken in Brazil?", "They speak {}.", "Portuguese", "German"),
    ("Which organ pumps blood?", "The {} pumps blood.", "heart", "liver"),
    ("What is the largest ocean?", "It is the {} Ocean.", "Pacific", "Indian"),
    ("What is the plural of child?", "The plural is {}.", "children", "child"),
    ("Where does the sun rise?", "The sun rises in the {}.", "east", "north"),
    ("Which gas do we need to breathe?", "We need {}.", "oxygen", "helium"),
)
"""A question, the form of its answer, and the word that makes it right or wrong."""
