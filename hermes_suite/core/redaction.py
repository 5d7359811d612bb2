"""Recognises secrets, by the name that they stand under or by their shape."""

import re

MARK = "<secret>"

_NAME = (
    r"[\w.-]*(?:api[_-]?key|(?<!record)[_-]key|token|secret|passw(?:or)?d|passphrase"
    r"|(?:access|private|secret|signing|encryption|license|master|auth)key|[_-](?:pass|pwd|pat)"
    r"|credentials?|authorization|cookie|webhook(?:_url)?|dsn)|key|pass|pwd|auth"
)
_SHAPES = (
    r"(?<=://)[^/\s:@]*:[^/\s]+(?=@)",  # a password in a URL
    r"(?:(?<=[Bb]earer )|(?<=: Basic ))[\w.~+/=-]{8,}",
    r"(?:(?<= -u )|(?<= --user ))[^\s:]+:\S+",
    r"(?:(?<= --password )|(?<= --token )|(?<= --api-key ))[^\s$]\S+",
    r"(?:(?<=hooks\.slack\.com/)|(?<=/api/webhooks/))\S+",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{35}",
    r"\b(?:sk|pk|rk|xox\w|gh\w|glpat|hf|gsk|xai|pplx|nvapi|github_pat)[-_][\w-]{16,}",
    r"-{5}BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-{5}[\w\s+/=\\]*",
    # A long run of letters and digits, mixed as no word or model name mixes them. The mix is
    # sought from the last letter of a group: from each letter, it would take quadratic time.
    r"(?P<mixed>(?<![\w-])(?=[\w-]*[A-Za-z](?:\d++[A-Za-z]++){3}\d)[\w-]{24,})",
)
_AFTER_P = r"(?-i:(?:mysql|mariadb)[^|;&\n]{0,200}? -p|sshpass -p ?)"
_IN_TEXT = re.compile(
    rf"(?i:(?<![\w.-])(?P<name>(?:(?:{_NAME})[\"']?\s*[:=]\s*|{_AFTER_P})[\"']?)"
    rf"(?!\$|<secret>)[^\s\"'&,]{{6,}})|{'|'.join(_SHAPES)}"
)
_COMMIT = re.compile(r"[\da-f]{40}")
_SPEAKS_OF_A_SECRET = re.compile(r"(?i)key|token|secret|passw|hook|reset|invit")
_UP_TO_A_LINKS_ID = re.compile(r"https?://[^\s?#]*(?:/|\?(?:\S*&)?(?:id|list)=)\Z")
is_secret_name = re.compile(_NAME, re.IGNORECASE).fullmatch


def redact(text: str) -> str:
    return _IN_TEXT.sub(lambda found: (found["name"] or "") + MARK, text)


def without_credentials(text: str) -> str:
    """Like `redacted`, for the user's own notes: commit hashes and the ids in links stay."""

    def replacement(found: re.Match[str]) -> str:
        before = text[max(0, found.start() - 200) : found.start()]
        is_id = _COMMIT.fullmatch(found[0]) or _UP_TO_A_LINKS_ID.search(before)
        stays = found["mixed"] and is_id and not _SPEAKS_OF_A_SECRET.search(before[-24:])
        return found[0] if stays else (found["name"] or "") + MARK

    return _IN_TEXT.sub(replacement, text)
