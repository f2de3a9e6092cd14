"""A folder of the operator's S3-compatible bucket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session
from storages.backends.s3 import S3Storage

from kinds.archives import MB

SIGNED_SECONDS = 600


@contextmanager
def _failing_as_a_disk() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        raise OSError(f"The object store answered {error.response['Error']['Code']}") from error
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(f"The object store failed with {type(error).__name__}") from error


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(
            **options,
            session_profile=None,
            querystring_expire=SIGNED_SECONDS,
            max_memory_size=MB,  # By default, a whole file is read into memory.
            transfer_config=TransferConfig(use_threads=False),
            client_config=Config(
                signature_version="s3v4",
                s3={"addressing_style": "path"},
                connect_timeout=5,
                retries={"mode": "standard", "total_max_attempts": 2},
            ),
        )

    def sizes(self, folder: str) -> dict[str, int]:
        """Of every file in the folder and below it, for one request a thousand."""
        with _failing_as_a_disk():
            found = self.bucket.objects.filter(Prefix=f"{self.location}/{folder}/")
            return {one.key.removeprefix(f"{self.location}/"): one.size for one in found}

    def _create_session(self) -> Any:
        """Deaf to AWS_ variables and ~/.aws, which could make it call a metadata service."""
        variables = {
            name: (None, None, os.devnull if name.endswith("_file") else default, convert)
            for name, (_, _, default, convert) in Session.SESSION_VARIABLES.items()
        }
        return boto3.Session(self.access_key, self.secret_key, botocore_session=Session(variables))

    @_failing_as_a_disk()
    def _open(self, name: str, mode: str = "rb") -> Any:
        return super()._open(name, mode).file  # Fetched now, so that it cannot fail later.

    _save = _failing_as_a_disk()(S3Storage._save)
    delete = _failing_as_a_disk()(S3Storage.delete)
    exists = _failing_as_a_disk()(S3Storage.exists)
    listdir = _failing_as_a_disk()(S3Storage.listdir)
