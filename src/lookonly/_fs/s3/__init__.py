"""A prefix of an S3-compatible bucket as a root."""

from importlib.util import find_spec

from lookonly._core.errors import LookError
from lookonly._core.wording import install_command
from lookonly._fs.folders import Folder, Parts
from lookonly._fs.spelling import STORE_SCHEME


def open_root(url: str, path: str, parts: Parts) -> Folder:
    """Make the root without a request, so that a server can start while its store is down."""
    names = url.removeprefix(STORE_SCHEME).removesuffix("/").split("/")
    if not {"", ".", ".."}.isdisjoint(names) or not set(names[0]).isdisjoint(":@?"):
        # The URL is not repeated: it may hold a key and secret.
        raise LookError(
            "bad_argument",
            "a root in an object store is s3://bucket or s3://bucket/prefix, with no empty, . or .. part. "
            "The store's address goes in AWS_ENDPOINT_URL, and credentials in the usual AWS variables.",
        )
    if find_spec("botocore") is None:
        raise LookError("unavailable", f"the root {url} needs an extra: {install_command('s3')}.")
    from lookonly._fs.s3.bucket import Bucket
    from lookonly._fs.s3.folders import PrefixFolder

    bucket, *prefix = names
    return PrefixFolder(Bucket(bucket), "".join(name + "/" for name in prefix), path, parts, None)
