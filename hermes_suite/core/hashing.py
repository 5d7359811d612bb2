"""Digests of values. Stores keep them, so a change here needs a migration."""

import hashlib
import json


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def json_digest(value: object) -> str:
    return text_digest(json.dumps(value, sort_keys=True))
