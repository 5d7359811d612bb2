"""Words that go together, so that a habit about pnpm is sent with a request about dependencies.

A habit on any other subject is always sent,
unless it is enforced anyway.
"""

SOFTWARE = {
    "Install the dependencies": "npm pnpm yarn bun npx pip uv poetry conda pipenv brew apt install "
    "uninstall reinstall dependency deps devdependency package library lockfile",
    "Cover this with tests": "pytest unittest jest vitest mocha rspec tox test coverage",
    "Commit this and open a pull request": "git commit push branch rebase merge squash pr github",
    "Start it in a container": "docker podman container dockerfile",
    "Deploy the new release": "deploy release staging production terraform tofu kubectl helm",
    "Search the sources for this name": "grep rg ripgrep search occurrence usages",
    "Delete the old logs": "rm trash delete remove erase wipe purge",
    "Download this URL": "curl wget httpie download fetch endpoint url",
    "Refactor this function": "code codebase function refactor implement method helper script "
    "snippet module bug python javascript typescript rust java indent tabs spaces semicolon "
    "docstring comment variable hint logging lint class program",
}
TOPICS = SOFTWARE | {
    "What is the weather like?": "celsius fahrenheit temperature weather forecast oven degree",
    "How far is it?": "metric imperial kilometre kilometer km mile distance far tall "
    "height weigh gram ounce",
    "Suggest a dinner": "recipe vegetarian vegan meal dinner lunch breakfast cook bake restaurant "
    "eat food dish snack",
    "Draft an email to the team": "email mail letter signature",
    "Schedule a meeting": "meeting calendar schedule appointment invite",
    "When is the deadline?": "date clock timezone utc iso deadline",
    "Book me a flight": "flight airline aisle hotel trip travel",
    "What does it cost?": "price cost euro dollar currency budget",
    "Plot the sales by month": "plot chart graph diagram histogram matplotlib seaborn plotly",
    "Load this dataframe": "pandas polars dataframe dataset csv parquet",
}
"""A request on the topic, which serves as a probe, and the topic's words."""

_NAME = r"(?!(?:it|this|that|them|these|those|me|us|more|one|help|up|everything)\b)[@a-z][\w@/.-]*"
SHAPES = {
    "Install the dependencies": (
        rf"\b(?:add|remove|upgrade|update|bump|we need|pull in) {_NAME}(?:(?:,|,? and) {_NAME})*"
        r"(?: (?:to|in|into|from) (?:the|this|my|our) (?:\w+ )?(?:project|repo|app|\w+end)"
        r"| to (?:the )?latest| too| as well|,? please| for me)*\W*$"
        r"|\b(?:run|start) the (?:build|dev server)|\b(?:set up|scaffold) an? (?:\S+ ){1,2}project"
        rf"|\buse {_NAME} in (?:the|this|my|our) (?:\w+ )?(?:project|app)"
    ),
    "Refactor this function": r"\w\.(?:py|[jt]sx?|go|rs|java|rb|cpp|sh)\b",
}
"""Requests that are on a topic without any of its words."""

TWOFOLD = (
    "install package library brew yarn poetry test coverage commit push branch squash container "
    "release search code script class program comment method tabs spaces hint type module bug add"
)
"""Words of software that mean something else beside one of `EVERYDAY` and none of `TECHNICAL`."""
TECHNICAL = "app project repo page site api feature file change fix debug write run deploy"
EVERYDAY = (
    "recipe dinner lunch coffee tea milk egg bread grocery shopping travel trip flight hotel "
    "holiday parcel delivery bank nearest doctor blood medical gym yoga workout exercise movie "
    "film song novel poem riddle wedding dress birthday dog cat kid school garden kitchen bathroom "
    "ceiling car bike knit"
)

COMMON = (
    "add run use write put set new file folder project repo work ask say show open start check "
    "find look take keep try help fix change update create list first last time day good better "
    "prefer request choice pick straight directly leave include default future forward general "
    "remember mind rule hate avoid stop drop follow format name call line word text sure way "
    "habit convention main single double long short stick switch"
)
"""Too common to make a habit relevant alone."""

UNRELATED = (
    "What is the capital of Australia?",
    "Tell me a joke about penguins.",
    "Who painted Guernica?",
    "Why is the sky blue?",
    "Good morning!",
)
