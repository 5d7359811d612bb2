"""The databases that the owner has connected. They are state, so no checkpoint or sync has them."""

import ipaddress
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypedDict
from urllib.parse import parse_qsl, unquote, urlsplit

from ....core.errors import SuiteError, UsageError
from ....core.files import locked, private_folder, write_atomically
from ....core.profile import Profile
from ....core.text import join_items
from ....host.home.secrets import secret


class Engine(NamedTuple):
    title: str
    port: int
    libraries: tuple[str, ...]
    usual_variable: str
    """Where its own client looks for a password."""


ENGINES = {
    "postgres": Engine("PostgreSQL", 5432, ("sqlglot", "psycopg", "psycopg_binary"), "PGPASSWORD"),
    "mysql": Engine("MySQL", 3306, ("sqlglot", "pymysql"), "MYSQL_PWD"),
    "trino": Engine("Trino", 8080, ("sqlglot", "trino"), "TRINO_PASSWORD"),
}
_SCHEMES = {"postgresql": "postgres", "mariadb": "mysql"} | {name: name for name in ENGINES}
_TLS_MODES = ("disable", "prefer", "require", "verify-ca", "verify-full")
_TLS_FILES = ("sslrootcert", "sslcert", "sslkey")
_MYSQL_WORDS = {"sslca": "sslrootcert", "disabled": "disable", "preferred": "prefer"}
_MYSQL_WORDS |= {"required": "require", "verify_ca": "verify-ca", "verify_identity": "verify-full"}
_FORM = "Write it as postgresql://user@host:5432/database, mysql://… or trino://…/catalog/schema."
_VERSION, _MOST = 1, 100


class Login(TypedDict):
    name: str
    engine: str
    host: str
    port: int
    user: str
    database: str
    """For Trino, the catalog, or catalog/schema."""
    tls: dict[str, str]
    """`sslmode` and any files, as libpq names them."""
    schemas: list[str]
    """The only ones that may be read, or none for all."""
    password: str
    password_variable: str
    """Read at each use, in place of a kept password."""


def parse_url(name: str, url: str, schemas: Sequence[str], folder: Path) -> Login:
    """No message quotes the URL, since it may hold a password."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        raise UsageError(f"That URL cannot be read. {_FORM} Leave the password out.") from None
    engine = _SCHEMES.get(parts.scheme.partition("+")[0])
    if not (engine and host and parts.username) or parts.fragment or "@" in parts.path:
        raise UsageError(f"The URL needs a known kind of database, a user and a host. {_FORM}")
    options = {
        key.lower().replace("-", "").replace("_", ""): v for key, v in parse_qsl(parts.query)
    }
    options = {_MYSQL_WORDS.get(key, key): value for key, value in options.items()}
    password = options.pop("password", "") or unquote(parts.password or "")
    mode = options.pop("sslmode", "prefer" if _is_local(host) else "verify-full").lower()
    if (mode := _MYSQL_WORDS.get(mode, mode)) not in _TLS_MODES:
        raise UsageError(f"sslmode must be one of {join_items(_TLS_MODES)}.")
    if options.keys() - _TLS_FILES:
        raise UsageError(f"A URL's only options are sslmode, {join_items(_TLS_FILES)}.")
    files = {key: str(folder / Path(file).expanduser()) for key, file in options.items()}
    if not (database := unquote(parts.path).strip("/")) and engine != "mysql":
        raise UsageError(f"The URL names no database. {_FORM}")
    is_https = engine == "trino" and mode not in ("disable", "prefer")
    return Login(
        name=name,
        engine=engine,
        host=host,
        port=port or (443 if is_https else ENGINES[engine].port),
        user=unquote(parts.username),
        database=database,
        tls={"sslmode": mode, **files},
        schemas=list(schemas),
        password=password,
        password_variable="",
    )


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def address(login: Login) -> str:
    return f"{login['user']}@{login['host']}:{login['port']}/{login['database']}"


def every(profile: Profile) -> dict[str, Login]:
    try:
        stored = json.loads(_file(profile).read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        raise SuiteError(f"{_file(profile)} is damaged. Delete it, and connect again.") from None
    if stored["version"] > _VERSION:
        raise SuiteError("A newer Hermes Suite saved these connections. Update this one.")
    return dict(stored["connections"])


def named(profile: Profile, name: str) -> Login:
    """With its password."""
    known = every(profile)
    if not (login := known.get(name.lower())):
        others = f"There are: {join_items(known)}." if known else "None is connected."
        raise SuiteError(
            f"There is no database {name!r}. {others} For a file, leave source out. The owner "
            "adds a database with: hermes suite data connect NAME URL"
        )
    return with_password(profile, login)


def with_password(profile: Profile, login: Login) -> Login:
    if not (variable := login["password_variable"]):
        return login
    if not (password := secret(profile, variable)):
        raise SuiteError(f"{variable} is not set. Put the password of {login['name']} in it.")
    return login | {"password": password}


def put(profile: Profile, login: Login) -> None:
    with _editing(profile) as known:
        known[login["name"]] = login
        if len(known) > _MOST:
            raise SuiteError(f"{_MOST} databases are connected already. Disconnect one first.")


def remove(profile: Profile, name: str) -> None:
    with _editing(profile) as known:
        if not known.pop(name.lower(), None):
            raise SuiteError(f"There is no database {name!r}. See: hermes suite data connections")


@contextmanager
def _editing(profile: Profile) -> Iterator[dict[str, Login]]:
    with locked(private_folder(profile.state) / "data-connections.lock"):
        yield (known := every(profile))
        stored = {"version": _VERSION, "connections": known}
        write_atomically(_file(profile), json.dumps(stored).encode())


def _file(profile: Profile) -> Path:
    return profile.state / "data-connections.json"
