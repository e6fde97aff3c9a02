"""botocore, set up from the usual AWS variables and profiles, for one bucket."""

import logging
import os
import re
import threading
from datetime import datetime
from typing import Any
from urllib.parse import quote

import botocore.session
from botocore import UNSIGNED
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.exceptions import ClientError
from botocore.loaders import create_loader
from botocore.response import StreamingBody
from botocore.utils import parse_timestamp

THREAD = "lookonly-s3"
"""The name of every thread that uses a connection."""
MOST_SOCKETS = 64

_CONNECT_SECONDS, _SILENT_SECONDS = 3, 10
_API_MODELS = create_loader()  # shared, since readFile connects for each call


class Connection:
    def __init__(self, bucket: str) -> None:
        # At DEBUG, botocore logs each request's headers. Only the records of our own threads are dropped.
        for name in [*logging.root.manager.loggerDict]:
            if name.startswith("botocore."):
                logging.getLogger(name).addFilter(_is_not_ours)
        session = botocore.session.Session()
        session.register_component("data_loader", _API_MODELS)
        session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=_timestamp)
        self._bucket = bucket
        self._credentials = session.get_credentials()
        self.is_anonymous = self._credentials is None
        config = Config(
            connect_timeout=_CONNECT_SECONDS,
            read_timeout=_SILENT_SECONDS,
            max_pool_connections=MOST_SOCKETS,
            retries={"total_max_attempts": 1},
            signature_version=UNSIGNED if self.is_anonymous else None,
        )
        self._s3 = session.create_client("s3", os.environ.get("AWS_REGION") or None, config=config)
        self._s3.meta.events.register("after-call.s3.ListObjectsV2", self._learn_address)
        self._address: tuple[str, str] | None = None
        """The bucket's URL and region, as botocore found them for a listing."""

    def list(self, **arguments: object) -> Any:
        return self._s3.list_objects_v2(Bucket=self._bucket, **arguments)

    def get(self, key: str, headers: dict[str, str]) -> tuple[Any, Any]:
        """Return an answer's headers and its unread body. `get_object` takes twice the CPU time."""
        if self._address is None:
            self.list(Prefix=key, MaxKeys=1)
        assert self._address is not None
        url, region = self._address
        request = AWSRequest("GET", f"{url}/{quote(key)}", headers, stream_output=True)
        if self._credentials:
            S3SigV4Auth(self._credentials.get_frozen_credentials(), "s3", region).add_auth(request)
        # The client's own sockets, with its proxy and certificate settings.
        answer = self._s3._endpoint.http_session.send(request.prepare())
        body = StreamingBody(answer.raw, answer.headers.get("content-length"))
        if answer.status_code in (200, 206):
            return answer.headers, body
        code = re.search(rb"<Code>(\w+)</Code>", body.read(4096))
        body.close()
        status = {"HTTPStatusCode": answer.status_code}
        raise ClientError(
            {"Error": {"Code": code and code[1].decode()}, "ResponseMetadata": status}, "GetObject"
        )

    def _learn_address(self, http_response: Any, context: Any, **_: object) -> None:
        if http_response.status_code == 200:
            region = context.get("signing", {}).get("region") or self._s3.meta.region_name
            self._address = http_response.url.partition("?")[0].rstrip("/"), region


def _is_not_ours(_record: logging.LogRecord) -> bool:
    return threading.current_thread().name != THREAD


def _timestamp(value: Any) -> Any:
    """botocore's own parser takes longer than all the rest of a listing."""
    try:
        return datetime.fromisoformat(value)
    except (ValueError, TypeError):
        return parse_timestamp(value)
