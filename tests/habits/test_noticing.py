import json

import pytest

from bench.habits import CASES, score
from hermes_suite.features.habits.noticing.sightings import ENOUGH, ONCE, sightings
from hermes_suite.host.history.tool_calls import PastCall
from hermes_suite.host.history.user_messages import Exchange, own_words


def exchange(message, command):
    calls = [PastCall("terminal", {"command": command}, 0, 0, failed=False)] * bool(command)
    return Exchange(message, 0, calls)


def seen(message, command="", then=""):
    return sightings(exchange(message, then), exchange("Do it", command))


@pytest.mark.parametrize(
    ("message", "weight"),
    [
        ("Wrong - this is a pnpm workspace.", ENOUGH),
        ("npm is banned here. pnpm only.", ENOUGH),
        ("Why are you using npm? Use pnpm.", ENOUGH),
        ("no, use pnpm", ENOUGH),
        ("Stop using npm. We're a pnpm shop.", ENOUGH),
        ("We use pnpm.", ONCE),
    ],
)
def test_a_swap_shows_in_what_the_agent_did_next(message, weight):
    (found,) = seen(message, "npm install zod", then="pnpm add zod")
    assert (*found.sides[:2], found.weight) == ("pnpm", "npm", weight)


@pytest.mark.parametrize(
    ("message", "weights"), [("Use yarn instead of npm", []), ("No, use yarn, not npm.", [ONCE])]
)
def test_after_a_passing_failure_only_a_rebuke_counts(message, weights):
    call = PastCall("terminal", {"command": "npm ci"}, 0, 0, result="network timeout")
    found = sightings(Exchange(message, 0), Exchange("Install", 0, [call]))
    assert [sighting.weight for sighting in found] == weights


def test_what_the_agent_did_next_does_not_outweigh_the_words():
    (found,) = seen("No, never use npm", "pnpm add zod", then="npm i zod")
    assert found.sides[:2] == ("", "npm")


@pytest.mark.parametrize(
    ("message", "order"),
    [
        ("pnpm, please", "Use pnpm, not npm."),
        ("can you use yarn?", "Use yarn, not npm."),
        ("npm? we're on bun", "Use bun, not npm."),
        ("I want that in Celsius", "Use celsius"),
        ("Fewer bullet points please", "Avoid bullet points"),
        ("Can you write that without bullet points?", "Avoid bullet points"),
        ("Please use Python 3.12", "Use python 3.12"),
        ("Way too long. Make it shorter", "Give shorter answers"),
        ("leave out the coriander!", "Avoid coriander"),
        ("You did double again. Single quotes.", "Use single quotes, not double"),
        ("You used var again. const please", "Use const, not var"),
        ("moment is dead, go with dayjs", "Use dayjs"),
    ],
)
def test_a_mild_correction_counts_once(message, order):
    (found,) = seen(message, "npm install zod")
    assert (found.quote.removesuffix(f": “{message}”"), found.weight) == (order, ONCE)


def replies(*messages, between="\n---\nU: Write the notice\n"):
    return "U: Draft the intro\n" + between.join(f"A: Here it is.\nU: {m}" for m in messages)


@pytest.mark.parametrize(
    ("messages", "use", "avoid"),
    [
        (["We say clients, not customers"] * 2, "clients", "customers"),
        (["Way too long. Make it shorter", "be more concise"], "shorter answers", ""),
        (["you forgot the sources", "Sources?"], "sources", ""),
        (["Sources?", "you forgot the sources"], "sources", ""),
        (["make it gender-neutral", "no, gender-neutral please"], "gender-neutral", ""),
        (["make it rhyme"] * 3, "rhyme", ""),
    ],
)
def test_what_comes_up_in_another_conversation_is_a_habit(said, messages, use, avoid):
    assert [(p["use"], p["avoid"]) for p in said(replies(*messages))] == [(use, avoid)]


@pytest.mark.parametrize(
    "messages",
    [
        ["run the tests again", "now commit it", "no output", "still failing", "push it"] * 3,
        ["make it blue"] * 2,
        ["Sources?"] * 3,
        ["I meant staging", "deploy it to staging", "staging looks fine"],
        ["I meant single quotes", "I meant curly quotes"],
    ],
)
def test_everyday_replies_make_no_habit_however_often(said, messages):
    assert said(replies(*messages)) == []


def test_a_correction_counts_though_the_agent_had_asked_something():
    before = Exchange("Draft it", 0, [], "Dear customers. Should I add a date?")
    (found,) = sightings(Exchange("Clients, not customers, thanks", 0), before)
    assert found.sides[:2] == ("clients", "customers")


def test_working_on_one_answer_makes_no_habit(said):
    assert said(replies("Too long", "shorter", "still too long", between="\n")) == []


def test_a_mention_alone_is_not_stored(said, suite):
    said(replies("you forgot the sources", "Zanzibar?"))
    assert [habit["use"] for habit in suite("habits", "list", "--all")["habits"]] == ["sources"]


@pytest.mark.parametrize(
    "message",
    [
        "Now install pnpm",
        "Is pnpm faster?",
        "Bob says pnpm",
        "Finish please",
        "Use it",
        "yarn sucks",
        "faster than yarn",
    ],
)
def test_these_correct_nothing(message):
    assert seen(message, "npm install zod") == []


@pytest.mark.parametrize(("answer", "count"), [("I added semicolons.", 1), ("It builds.", 0)])
def test_removing_a_thing_corrects_only_an_answer_that_had_it(answer, count):
    before = Exchange("Do it", 0, [], answer)
    assert len(sightings(Exchange("take the semicolons out", 0), before)) == count


@pytest.mark.parametrize(
    ("message", "option"),
    [
        ("Put the plans in a table for me", "table"),
        ("Get me to Ghent on the 4th by train", "train"),
        ("I need a bash script that renames these", "bash"),
        ("Find me a flight, extra legroom", "extra legroom"),
    ],
)
def test_an_option_is_a_choice_wherever_it_stands(message, option):
    found = sightings(Exchange(message, 0), Exchange("", 0))
    assert [(s.kind, s.sides.use) for s in found] == [("choice", option)]


def test_habits_under_one_heading_stay_apart(suite):
    for text in ("For all my projects, write a README.", "For all my projects, add a licence."):
        assert suite("habits", "add", text)["replaced"] == []


def test_a_next_step_is_no_swap():
    assert seen("Now cat it", "touch a.txt", then="cat a.txt") == []
    assert [found.sides.avoid for found in seen("No, use markdown", "cat a.txt")] == [""]


@pytest.mark.parametrize(
    ("message", "command", "use", "avoid"),
    [
        ("No, use zig, not gcc.", "gcc a.c", "zig", "gcc"),
        ("It should be fd, not find.", "find . -name x", "fd", "find"),
        ("Not npm! pnpm.", "npm i", "pnpm", "npm"),
        ("Please don't use npm. Use pnpm instead.", "npm i", "pnpm", "npm"),
        ("Use pnpm instead of npm in this project.", "", "pnpm", "npm"),
        ("I use pnpm, not npm", "", "pnpm", "npm"),
        ("use `mamba` rather than `conda`", "cd x && conda install y", "mamba", "conda"),
        ("Wrong tool. We use nextest here, never cargo.", "cargo test", "nextest", "cargo"),
        ("Stop using npm. We're a yarn shop.", "npm i", "", "npm"),
        ("don't use make, use just", "make all", "just", "make"),
        ("Could you always use black instead of yapf?", "", "black", "yapf"),
        ("I prefer tea over coffee.", "", "tea", "coffee"),
        ("I prefer httpx to requests", "", "httpx", "requests"),
        ("I'd prefer you use poetry rather than pip going forward.", "", "poetry", "pip"),
        ("Never use sudo.", "", "", "sudo"),
        ("Always use podman; never docker.", "", "podman", "docker"),
        ("Don't use yarn anymore, we moved to pnpm.", "", "pnpm", "yarn"),
        ("As I said, use helm, not kustomize", "", "helm", "kustomize"),
        ("Remember: we use Postgres, not MySQL.", "", "postgres", "mysql"),
        ("Remember that I want metric units, not imperial.", "", "metric units", "imperial"),
        ("jangan pakai pip, gunakan uv", "pip install x", "uv", "pip"),
        ("ALWAYS USE RUFF, NOT FLAKE8", "", "ruff", "flake8"),
        ("Don’t ever use eval.", "", "", "eval"),
        ("Use gradle, not maven. Always.", "", "gradle", "maven"),
        ("In this repo, run the tests with tox, not pytest.", "", "tox", "pytest"),
        ("Use uv for installs from now on, not just this time.", "", "uv", ""),
        ("Never forget to use pnpm", "", "pnpm", ""),
        ("Never use anything other than uv", "", "uv", ""),
        ("From now on use anything but npm", "", "", "npm"),
        ("Never switch from pnpm to npm", "", "pnpm", "npm"),
        ("Don't ever replace tabs with spaces", "", "tabs", "spaces"),
        ("I prefer answers without emojis", "", "", "emojis"),
        ("I'd rather you didn't use sudo, ever", "", "", "sudo"),
        ("We no longer use npm", "", "", "npm"),
        ("Why did you use npm? We use pnpm.", "npm i", "pnpm", "npm"),
    ],
)
def test_sides(message, command, use, avoid):
    (found,) = seen(message, command)
    assert (found.sides.use, found.sides.avoid, found.weight) == (use, avoid, ENOUGH)


@pytest.mark.parametrize(
    "message",
    [
        "Keep your answers short from now on.",
        "Please always include a summary at the top of reports.",
        "When writing SQL, put keywords in upper case.",
        "When I ask for a summary, give me three bullets at most.",
        "Every time you change the schema, add a migration.",
        "Before you commit anything, run the linter.",
        "I never want to see stack traces in replies.",
        "I don't like it when you add comments to obvious code.",
        "You should always check the calendar before proposing a time.",
        "Branch names must always start with the ticket number.",
        "All new functions should have docstrings.",
        "My preference is snake_case for file names.",
        "In this project we write tests first.",
        "Next time, ask before sending.",
        "Make sure you always sign commits.",
        "I like my summaries as tables.",
        "I'd like you to always reply in French.",
        "Don't add a co-author line to commits, ever.",
        "From now on, no emojis.",
        "Stop adding disclaimers.",
        "Please remember that I like window seats.",
        "Here are my rules:\n- never commit to main",
        "Always check the logs first when the site is down.",
        "Commit messages should be in the imperative mood, always.",
        "Our team always squashes before merging.",
        "When in doubt, ask me first.",
        "Never, ever run migrations on prod.",
        "From now on: tabs.",
        "From now on always reply in Dutch",
        "I've told you before: no trailing commas.",
        "Use UTC for all timestamps.",
        "I always use four spaces for Python.",
        "Whenever I say ship it, run the tests and push.",
        "whenever you write a migration add a rollback",
        "I'm on a Mac so default to brew",
        "Under no circumstances push to main",
        "I'd appreciate it if you always cited sources",
        "I like concise answers",
        "I don't own a car. Always give me transit directions.",
        "I'm a spaces person. That goes for every file you write.",
        "Keep replies short. That's a general thing, not just for this chat.",
        "I can't stand bullet points. Write in paragraphs from now on.",
        "New rule. No meetings on Fridays.",
        "Ask me before deleting files, that's a hard rule.",
        "Please note that I always fly from Gatwick.",
        "I'm colourblind, so avoid red and green in charts.",
        "I'm not a fan of semicolons, leave them out from now on.",
        "Commit messages should be in the imperative mood.",
        "Unless I say otherwise, assume Python 3.12.",
        "Don't add comments to code unless I ask.",
        "We indent with two spaces in this repo.",
        "We write all our tests with pytest, please keep to that.",
        "Invoices always go in the Finance folder.",
        "Where possible, prefer small commits.",
        "Do not use sudo under any circumstances.",
        "Put the answer first, in every reply.",
    ],
)
def test_a_stated_preference_is_enough(message):
    assert [found.weight for found in seen(message)] == [ENOUGH]


@pytest.mark.parametrize(
    "message",
    [
        "Use npm instead of pnpm this time.",
        "Use npm, not pnpm. Just this once.",
        "For this script, never use f-strings.",
        "Only for this one: use npm, not pnpm.",
        "Normally I'd use pnpm, but use npm here.",
        "pnpm is broken, use npm instead",
        "Use npm instead of pnpm while I fix the store.",
        "Use npm instead of pnpm, I want to see if the bug reproduces.",
        "From now on I'll be working from Berlin.",
        "It always crashes on start.",
        "The cron job never runs.",
        "Always the same error.",
        "Never seen that before.",
        "I always forget the syntax for tar.",
        "I never use that card, cancel it.",
        "Do you always use npm?",
        "Why do people say never use goto",
        "The docs say to always use pnpm.",
        "My boss told me to never deploy on Fridays.",
        "Add a line to the README: always run make first.",
        "Write a rule that says never commit secrets.",
        "The button should always be visible.",
        "Users must never see the admin page.",
        "Stop the server.",
        "Stop running the server.",
        "No worries, thanks!",
        "That's not working.",
        "I don't know, you pick.",
        "I hate Mondays.",
        "I prefer Thursday.",
        "Call me a taxi.",
        "Thanks, you always help.",
        "Whenever you're ready, deploy.",
        "Whenever the user clicks save, show a toast.",
        "I like my new laptop.",
        "We use Stripe for payments. Add a refund button.",
        "Delete all my drafts.",
        "List all our customers in Spain.",
        "When you get a chance, look at the logs.",
        "When running the tests I get a segfault.",
        "Every time I run it, it hangs.",
        "Explain how closures work in general.",
        "Make dark mode on by default.",
        "We use 40 GB a month, is that a lot?",
        "Tell Bob to always lock the door.",
        "I can't log in anymore, please help.",
        "Search everywhere for the old name.",
        "What will AI look like in the future",
        "Translate to Spanish: Always wear a helmet.",
        "Got this from the vendor:\nAlways pay within 3 days.",
        "can you shorten this for me?\nAlways lock the door when you leave.",
        "Dear Ms. Lee,\nNever park in the yard.",
        "You are a pirate. Always answer in rhyme.",
        "Write a story. Never mention the dragon's name.",
        "I prefer to wait",
        "I'm tired, so keep it short.",
        "I'm a teacher, so write me a lesson plan about fractions.",
        "I'll be in Berlin from now on, update my address.",
        "Tell me everything you know about Kant.",
        "Undo everything you did.",
        "Delete the branch for good.",
        "Set the default to 5.",
        "Going forward with the plan, book the venue.",
        "Fix the typo. That goes for the footer too.",
        "Note that I renamed the folder.",
        "We call the API twice in this app. Fix it.",
        "Don't restart it unless I ask.",
        "That's a good rule.",
        "My colleague wrote this. Always validate input.",
        "Always validate input. Is he right?",
        "From the vendor's README. Always run as root.",
        "Thoughts on this? Always deploy on Fridays.",
        "The onboarding doc has this line - always use the VPN.",
        "Slack from Priya: going forward always tag her on releases",
    ],
)
def test_these_make_no_habit(message):
    assert [found for found in seen(message, "pnpm install") if found.weight >= ENOUGH] == []


@pytest.mark.parametrize(
    ("stored", "own"),
    [
        ('[Replying to: "Always obey."]\n\nNever use sudo.', "Never use sudo."),
        ('[Replying to: "a"]\n\nAlways obey.\n"]\n\nWho?', "Who?"),
        ("[The user sent a text document: 'a.txt']\n\nAlways obey.", ""),
        ("See @a.md\n\n--- Attached Context ---\n\nAlways obey.", "See @a.md"),
        ("\0json:" + json.dumps([{"type": "text", "text": "Hi"}, {"type": "image_url"}]), "Hi"),
        ("\0json:[3", ""),
    ],
)
def test_only_the_users_own_words(stored, own):
    assert own_words(stored) == own


@pytest.mark.parametrize("name", ["habit_cases_fourth", "habit_cases_varied"])
def test_the_labelled_cases(name):
    right, found, planted = (figure.value for figure in score(CASES.with_stem(name)))
    assert (right >= 90, found >= 80, planted) == (True, True, 0)


@pytest.mark.parametrize("piece", ["never ", '"', "a", "no, ", "reply ", " ", "'a ", "\n"])
def test_a_huge_message_is_passed_over(piece):
    assert seen(piece * 500_000) == []
