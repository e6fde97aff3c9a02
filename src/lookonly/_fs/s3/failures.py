"""What a failed request means, and whether to send it again."""

import re
from typing import Any

from botocore import exceptions

from lookonly._core.errors import LookError
from lookonly._fs.files import FileChanged

_EXPIRED = ("ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired")
_REJECTED = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidClientTokenId")
_BROKEN_CONNECTION = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)


class StoreFailure(LookError):
    """The store or the credentials are at fault, so any other request would fail too."""

    def __init__(self, bucket: str, problem: str) -> None:
        super().__init__("unavailable", f"s3://{bucket} cannot be read: {problem}")

    def __reduce__(self) -> tuple[Any, ...]:
        return LookError, (self.kind, self.message)


def explained(error: Exception, bucket: str, path: str, permission: str, is_anonymous: bool) -> LookError:
    """Use none of the error's own words: a store's answer can quote the key and the token."""
    status, code = _status_of(error)
    if isinstance(error, LookError):
        return error
    if status in (412, 416) or (code == "NoSuchKey" and permission == "s3:GetObject"):
        return FileChanged(path)
    if code == "InvalidObjectState":
        return LookError("unavailable", f"{path} is in cold storage. Have its owner restore it.")
    if code == "AccessDenied" and not is_anonymous:
        return LookError("denied", f"the store refuses {permission} on {path} to these credentials.")
    if code == "NoSuchBucket":
        return LookError(
            "not_found",
            f"the bucket s3://{bucket} does not exist. "
            "Have the operator check the root and AWS_ENDPOINT_URL.",
        )
    return StoreFailure(bucket, _problem(error, is_anonymous))


def _problem(error: Exception, is_anonymous: bool) -> str:
    status, code = _status_of(error)
    if code in _EXPIRED:
        return "the credentials have expired. Have the operator renew them."
    if code in _REJECTED:
        return f"the store rejects the credentials ({code}). Have the operator check them."
    if status == 403 and is_anonymous:
        return "no credentials were found, and it is not public. Have the operator set AWS_PROFILE or keys."
    if code == "RequestTimeTooSkewed":
        return "this machine's clock is too far from the store's. Have the operator set it."
    if status in (429, 503):
        return f"the store is throttling requests or is overloaded (HTTP {status}). Try again in a while."
    if status:
        advice = "Try again in a while" if status >= 500 else "Have the operator check the AWS settings"
        return f"the store answers HTTP {status} {code}".rstrip() + f". {advice}."
    if isinstance(error, exceptions.SSLError):
        return "the store's TLS certificate or handshake failed. Have the operator check AWS_CA_BUNDLE."
    name = type(error).__name__
    if isinstance(error, _BROKEN_CONNECTION):
        return f"the store is unreachable ({name}). Try again, or have the operator check AWS_ENDPOINT_URL."
    if re.search("Token|SSO|Credential|Login", name):
        return f"the credentials are incomplete or have expired ({name}). Have the operator renew them."
    return f"no request could be made ({name}). Have the operator check the root and the AWS settings."


def _status_of(error: Exception) -> tuple[int, str]:
    """Return the HTTP status and S3's code, or 0 if there was no answer."""
    if not isinstance(error, exceptions.ClientError):
        return 0, ""
    code = error.response.get("Error", {}).get("Code") or ""
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    return status, code if re.fullmatch("(?:[A-Z][a-z]+)+", code) else ""


def is_transient(error: Exception) -> bool:
    status, code = _status_of(error)
    is_broken = isinstance(error, _BROKEN_CONNECTION) and not isinstance(error, exceptions.SSLError)
    return is_broken or status in (429, 500, 502, 503, 504) or code == "RequestTimeout"
