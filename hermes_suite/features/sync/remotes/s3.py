"""An S3-compatible store: s3://BUCKET/PREFIX?endpoint=URL&region=NAME&addressing=virtual."""

import re
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl

from ....core.dependencies import require
from ....core.errors import SuiteError, UsageError
from ....core.text import truncate
from . import LISTING_SECONDS, Remote, Secrets, Uploads, content_of

_KEY_ID, _KEY = "HERMES_SUITE_S3_ACCESS_KEY_ID", "HERMES_SUITE_S3_SECRET_ACCESS_KEY"
_TOKEN = "HERMES_SUITE_S3_SESSION_TOKEN"
_AT_ONCE = 8
_OFF = ("skip_signature", "s3_express", "request_payer", "unsigned_payload", "disable_bulk_delete")
_FORMS = {
    "bucket": r"[\w.-]+",
    "region": r"[\w-]+",
    "endpoint": r"https?://[\w.:\[\]/~-]+",
    "addressing": "path|virtual",
}


class Bucket(Remote):
    def __init__(self, url: str, secret: Secrets) -> None:
        require(("obstore",))
        place, _, query = url.removeprefix("s3://").partition("?")
        self._name, _, self._prefix = place.partition("/")
        self._options = dict(parse_qsl(query))
        parts = ("bucket", self._name), *self._options.items()
        if not all(re.fullmatch(_FORMS.get(key, ""), value, re.ASCII) for key, value in parts):
            raise UsageError(
                "Write it as s3://BUCKET/PREFIX?endpoint=https://HOST&region=NAME, and add "
                "&addressing=virtual for a host that wants the bucket in its name."
            )
        self._keys = {"access_key_id": secret(_KEY_ID), "secret_access_key": secret(_KEY)}
        if not all(self._keys.values()):
            raise SuiteError(f"Set {_KEY_ID} and {_KEY} in Hermes's .env file.")
        self._token = secret(_TOKEN) or None

    def names(self) -> set[str]:
        with self._store(LISTING_SECONDS) as store:
            return {item["path"] for item in store.list_with_delimiter()["objects"]}

    def read(self, names: Sequence[str]) -> list[bytes]:
        if not names:
            return []
        with self._store() as store, ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(lambda name: bytes(store.get(name).bytes()), names))

    def write(self, *stages: Uploads, delete: Collection[str] = ()) -> None:
        with self._store() as store, ThreadPoolExecutor(_AT_ONCE) as pool:

            def put(name: str, upload: Any) -> None:
                store.put(name, content_of(upload), use_multipart=False)

            for stage in stages:
                list(pool.map(put, stage, stage.values()))
            if delete:
                store.delete(list(delete))

    @contextmanager
    def _store(self, seconds: float = 900) -> Iterator[Any]:
        from obstore.exceptions import BaseError
        from obstore.store import S3Store

        region = self._options.get("region", "us-east-1")
        endpoint = self._options.get("endpoint", f"https://s3.{region}.amazonaws.com")
        is_virtual = self._options.get("addressing") == "virtual"
        if is_virtual and f"://{self._name}." not in endpoint:
            endpoint = endpoint.replace("://", f"://{self._name}.", 1)
        # The library reads AWS_* variables for whatever is not given here.
        fixed: Any = {
            "aws_endpoint_url_s3": endpoint,
            "credential_provider": lambda: self._keys | {"token": self._token, "expires_at": None},
            **dict.fromkeys(_OFF, False),
        }
        try:
            yield S3Store(
                self._name,
                prefix=self._prefix.strip("/") or None,
                region=region,
                virtual_hosted_style_request=is_virtual,
                client_options={
                    "allow_http": endpoint.startswith("http://"),
                    "connect_timeout": timedelta(seconds=10),
                    "timeout": timedelta(seconds=seconds),
                },
                retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=seconds)},
                **fixed,
            )
        except BaseError as error:
            cause = truncate(str(error).partition("\n\nDebug")[0].rpartition(" - ")[2], 240)
            raise SuiteError(
                f"Cannot use the bucket {self._name} at {endpoint}: {cause}. "
                "Check the network, the URL and the keys."
            ) from error
