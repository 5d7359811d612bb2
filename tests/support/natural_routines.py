"""Routines as a model carries them out: no two conversations make the same calls.

Model-written. A conversation is a request and its steps. A step is a shell command, a
(tool, arguments) pair, or a list of those that are made in parallel. `fitting` are new requests.
"""

# ruff: noqa: E501
from typing import NamedTuple


class Routine(NamedTuple):
    mark: str
    """Stands in the steps of this routine alone."""
    conversations: list
    fitting: list


def read(path, **more):
    return "read_file", {"path": path, **more}


def search(pattern, path, **more):
    return "search_files", {"pattern": pattern, "path": path, **more}


def edit(path, text):
    return "patch", {"path": path, "old_string": "pass", "new_string": text}


def shell(command, **more):
    return "terminal", {"command": command, **more}


# fmt: off
FIRST = {
    "standup": Routine("TODO.md", [
        ("Write my stand-up notes", ["git log --since=yesterday --oneline", "git status --short", read("TODO.md")]),
        ("standup time, what did I do yesterday?", [[read("TODO.md"), 'git log --since="1 day ago" --pretty=format:"%h %s"'], "git status"]),
        ("Can you prep the notes for today's standup?", ["git status -sb && git log --oneline -10", "git diff --stat", read("./TODO.md")]),
        ("I have stand-up in 5 minutes, give me a summary", ["git --no-pager log --since=yesterday --oneline --no-merges", "cat TODO.md", "git status -s"]),
        ("daily standup notes please", [read("TODO.md", limit=100), "git log -n 15 --oneline; echo ---; git status --short"]),
    ], ["standup notes", "What should I say at the stand-up?", "Prepare my daily standup", "need my notes for standup, quick", "Summarise yesterday for the team meeting"]),
    "checks": Routine("ruff", [
        ("Lint, test and commit this", ["ruff check .", "pytest -q", "git status --short", 'git add -A && git commit -m "Handle empty carts"']),
        ("run the linter and the tests, and commit if green", ["ruff check . && python -m pytest -q 2>&1 | tail -20", "git diff --stat", "git add .", "git commit -m 'Round totals to cents'"]),
        ("ok lint + tests then commit", ["git status", ["ruff check", shell("pytest", timeout=300)], 'git add -A; git commit -qm "Add coupon codes"']),
        ("Please check lint and run the test suite before committing", ["ruff check . --output-format=concise", edit("cart.py", "import os"), "ruff check .", "pytest tests/ -x -q", "git add -A", 'git commit -m "Drop an unused import"']),
        ("Is everything passing? lint and test, then commit it", ["python -m ruff check .", "python3 -m pytest --tb=short", "git add --all && git commit -m 'Rename tax helper' && git log -1 --oneline"]),
    ], ["lint and test please", "Run the tests and the linter", "commit this once tests pass", "do the usual lint/test/commit", "Make sure lint is clean"]),
    "health": Routine("uptime", [
        ("Health check on the server", ["uptime", "df -h", "free -m", "systemctl status nginx --no-pager"]),
        ("how is the server doing?", ["uptime && free -h && df -h /", "systemctl status nginx | head -15"]),
        ("Do a quick health check", [["df -h", "free -h", "uptime"], "ps aux --sort=-%mem | head -5"]),
        ("is the box healthy? disk, memory, load", ['echo "== disk =="; df -hT; echo "== mem =="; free -m; echo "== load =="; uptime']),
        ("Check server health for me", ["free -h", "uptime -p", "df -h -x tmpfs", "systemctl is-active nginx"]),
    ], ["health check", "Is the server ok?", "How are disk and memory looking?", "give me the server's health", "check the box"]),
    "triage": Routine("index.txt", [
        ("Triage the service in services/billing", [read("services/billing/index.txt"), search("ERROR", "services/billing")]),
        ("please triage services/search, it's acting up", ["ls -la services/search", read("services/search/index.txt"), search("ERROR", "services/search/", context=2)]),
        ("Can you triage the service in legacy/mailer?", [[search("ERROR", "legacy/mailer", output_mode="content"), read("legacy/mailer/index.txt")]]),
        ("Something is wrong with services/auth. Triage it.", ["cat services/auth/index.txt", "grep -rn ERROR services/auth | head -50"]),
        ("triage edge/proxy", [read("edge/proxy/index.txt", limit=200), search("ERROR", "edge/proxy", limit=30), read("edge/proxy/app.log")]),
    ], ["Triage the service in services/export", "triage jobs/nightly please", "Could you triage services/cart for me? Users see errors", "services/pay needs a triage", "what's wrong with the service in edge/cdn"]),
    "backup": Routine("sqlite3", [
        ("Back up the shop database", ["mkdir -p backups", "sqlite3 data/shop.db '.backup backups/shop.db'", "gzip -f backups/shop.db", "ls -lh backups"]),
        ("make a backup of the crm db before I migrate", ["ls data", 'mkdir -p backups && sqlite3 data/crm.db ".backup backups/crm.db" && gzip -f backups/crm.db', "ls -la backups/"]),
        ("Backup wiki please", ["mkdir -p backups/", "sqlite3 data/wiki.db '.backup backups/wiki.db'", "gzip -f -v backups/wiki.db && ls -l backups"]),
        ("I need a fresh backup of the database for shop", ["mkdir -pv backups; sqlite3 ./data/shop.db '.backup backups/shop.db'", "gzip -f backups/shop.db", "du -h backups/shop.db.gz"]),
        ("take a database backup: blog", ["mkdir -p backups", "sqlite3 data/blog.db '.backup backups/blog.db' 2>&1", "gzip -f backups/blog.db", "ls -lht backups | head"]),
    ], ["back up the forum database", "Backup crm", "Take a backup of the wiki db", "fresh backup of shop, please", "snapshot the blog db"]),
}
SECOND = {
    "release": Routine("CHANGELOG", [
        ("Are we ready to release?", ["git describe --tags --abbrev=0", read("CHANGELOG.md", limit=40), "grep -n version pyproject.toml", "git status --porcelain"]),
        ("what's the state of the next release", [["head -30 CHANGELOG.md", "git describe --tags"], search("version", "pyproject.toml")]),
        ("Pre-release check please", ["git status -s && git describe --tags --always", read("pyproject.toml"), read("CHANGELOG.md")]),
        ("I want to cut a release today, anything missing?", [read("CHANGELOG.md"), "git tag --sort=-creatordate | head -3", "grep -m1 '^version' pyproject.toml", "git status"]),
        ("check release readiness", ["git describe --tags 2>/dev/null || echo none", "sed -n 1,25p CHANGELOG.md", "grep version pyproject.toml", "git status --short --branch"]),
    ], ["ready to release?", "Do the release check", "Can we cut a release?", "anything missing for the release", "Can I ship 2.1?"]),
    "review": Routine("main..", [
        ("Review the branch feature/coupons", ["git log --oneline main..feature/coupons", "git diff --stat main...feature/coupons", "git diff main...feature/coupons"]),
        ("can you look over fix/rounding before I merge?", ["git log main..fix/rounding --format='%h %an %s' && git diff main...fix/rounding"]),
        ("review branch chore/deps", ["git branch -a", ["git diff main...chore/deps | head -300", "git log main..chore/deps"]]),
        ("Give feature/search a review", ["git --no-pager log --oneline main..feature/search", "git --no-pager diff main...feature/search", read("search.py")]),
        ("What changed on the branch hotfix/login? Review it", ["git diff -U5 main...hotfix/login", "git log --stat main..hotfix/login"]),
    ], ["Review feature/export", "review the branch fix/typo please", "Look over chore/ci before the merge", "what changed on branch spike/ws", "I'd like a code review of feature/pay"]),
    "frontend": Routine("npm", [
        ("Rebuild the frontend", ["cd web && npm ci", "npm run build", "du -sh dist"]),
        ("build the web app and tell me the bundle size", [shell("npm ci --silent", workdir="web"), shell("npm run build 2>&1 | tail -15", workdir="web", timeout=300), "du -sh web/dist"]),
        ("fresh frontend build please", ["cd web && npm ci && npm run build && ls -lh dist"]),
        ("Does the frontend still build?", [read("web/package.json"), "cd web; npm ci 2>&1 | tail -3", "npm run build", "du -sh dist/"]),
        ("do a clean build of the site", ["(cd web && npm ci --no-progress && npm run build)", "du -h web/dist | tail -1"]),
    ], ["build the frontend", "rebuild the web app", "Clean build please", "how big is the bundle now?", "make a fresh build of the site"]),
    "csv": Routine("wc", [
        ("Give me a quick look at exports/march.csv", ["head -5 exports/march.csv", "wc -l exports/march.csv"]),
        ("what's in data/users.csv? just a quick preview", ["wc -l data/users.csv && head -n 10 data/users.csv"]),
        ("Preview orders.csv", [read("orders.csv", limit=10), "wc -l < orders.csv"]),
        ("preview the file in/leads.csv, how many rows?", [["wc -l in/leads.csv", "head in/leads.csv"], "file in/leads.csv"]),
        ("How many rows has tmp/q3.csv, and what are the columns?", ["head -1 tmp/q3.csv", "wc -l tmp/q3.csv"]),
    ], ["Preview sales.csv", "quick look at data/x.csv", "how many rows in a/b.csv?", "what columns does big.csv have", "show me the top of exports/may.csv"]),
    "calendar": Routine("calendar", [
        ("Morning briefing", [("mcp__calendar__list_events", {"range": "today"}), ("mcp__mail__list_messages", {"label": "unread", "limit": 20}), read("notes/goals.md")]),
        ("good morning, what's on today?", [[("mcp__mail__list_messages", {"label": "unread"}), ("mcp__calendar__list_events", {"range": "today", "max_results": 10})], read("notes/goals.md")]),
        ("brief me on my day", [read("notes/goals.md"), ("mcp__calendar__list_events", {"range": "today"}), ("mcp__mail__list_messages", {"label": "unread", "limit": 10})]),
        ("What does my day look like?", [("mcp__calendar__list_events", {"range": "today"}), ("mcp__mail__list_messages", {"label": "unread", "limit": 5}), ("web_search", {"query": "weather Leeds"})]),
        ("morning! give me the briefing", [("todo", {}), [read("notes/goals.md"), ("mcp__calendar__list_events", {"range": "today"})], ("mcp__mail__list_messages", {"label": "unread", "limit": 25})]),
    ], ["morning briefing please", "Good morning", "brief me", "what's my day like?", "What's on my plate today?"]),
}
OTHER_WORK = [
    ("Why does the cart total come out wrong?", [search("total", "."), read("cart.py"), edit("cart.py", "round(x)"), "pytest tests/test_cart.py -q"]),
    ("Add a note to the README about Python 3.12", [read("README.md"), edit("README.md", "3.12")]),
    ("check what changed in the tax module", ["git log --oneline -5 -- tax.py", "git show --stat 4be91c2"]),
    ("Write a test for coupons", [read("coupon.py"), ("write_file", {"path": "tests/test_coupon.py", "content": "def test_it(): ..."}), "pytest -q"]),
    ("What's the weather in Oslo today?", [("web_search", {"query": "Oslo weather"})]),
    ("undo my last edit please", ["git status", "git diff", "git checkout -- cart.py"]),
    ("who touched the parser last?", ["git log -3 parser.py", "git show --stat 91d03fa"]),
    ("Find where we run the mail service", [search("smtp", "."), read("mailer.py")]),
]
UNRELATED = [
    "Write a haiku about autumn", "Check the spelling in my cover letter", "Take notes on this paper for me",
    "How do I write a unit test for a generator?", "What is a good name for a database column that holds cents?",
    "Explain how an HTTP server handles keep-alive", "thanks!", "Run the migration script", "Give me a quick pasta recipe",
    "What did Apple release last year, and was it any good?", "Fix the typo in the README", "Is olive oil healthy?",
    "Build me a function that parses dates", "Who won the match yesterday?", "Rename the service class to Client",
]
# fmt: on


def turn(prompt, steps):
    """As `write_history` takes it."""
    return prompt, [[*map(_call, s)] if isinstance(s, list) else _call(s) for s in steps]


def _call(step):
    tool, arguments = shell(step) if isinstance(step, str) else step
    if tool == "terminal":
        output = "7 passed in 0.31s" if "pytest" in arguments["command"] else "Some output"
        return tool, arguments, {"output": output, "exit_code": 0, "error": None}
    results = {
        "read_file": {"content": "1|Text", "total_lines": 1},
        "search_files": {"total_count": 0},
    }
    return tool, arguments, results.get(tool, {"success": True})
