"""Where files are kept: in a private folder, or in the operator's S3-compatible store."""

import os
import re
from collections.abc import Mapping
from typing import Any

from judging.judges.environment import BadSetting
from perilune.data_folder import data_folder

_PREFIX = "PERILUNE_STORE_"
_NEEDED = ("URL", "KEY_ID", "SECRET")
_BUCKET_URL = re.compile(r"(https?://[\w.:\[\]-]+)/([a-z0-9][a-z0-9.-]+)/?", re.ASCII)


def read_stores(environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Each has a folder of the bucket to itself, and can name nothing outside it."""
    values = {name: environment.get(_PREFIX + name, "").strip() for name in (*_NEEDED, "REGION")}
    given = [_PREFIX + name for name, value in values.items() if value]
    if not given:
        return {}
    if missing := [_PREFIX + name for name in _NEEDED if not values[name]]:
        raise BadSetting(f"{given[0]} is set, so {' and '.join(missing)} must be set too.")
    if not (url := _BUCKET_URL.fullmatch(values["URL"])):
        raise BadSetting(
            f"{_PREFIX}URL must be a bucket's address, such as https://s3.example.org/perilune."
        )
    if not re.fullmatch(r"[A-Za-z0-9-]*", values["REGION"]):
        raise BadSetting(f"{_PREFIX}REGION must be a region's name, such as eu-west-1.")
    options = {
        "endpoint_url": url[1],
        "bucket_name": url[2],
        "access_key": values["KEY_ID"],
        "secret_key": values["SECRET"],
        "region_name": values["REGION"] or "us-east-1",
    }
    return {
        alias: {"BACKEND": "perilune.storage.bucket.Bucket", "OPTIONS": options | {"location": at}}
        for alias, at in (("default", "files"), ("weights", "weights"), ("backups", "backups"))
    }


_stores = read_stores(os.environ)
HAS_OBJECT_STORE = bool(_stores)
STORAGES = {
    "default": {
        "BACKEND": "perilune.storage.folder.Folder",
        "OPTIONS": {"location": data_folder() / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
} | _stores
