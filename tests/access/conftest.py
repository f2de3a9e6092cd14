import pytest

from perilune.file_settings import read_stores
from tests.access.scene import Scene


@pytest.fixture
def scene(organizer, provider, settings, set_judge):
    settings.PRIVATE_WEBHOOKS = True
    settings.METRICS_TOKEN = "the operator's"
    # Signing an address takes no call to the store.
    store = {"URL": f"{provider.url.removesuffix('/v1')}/bucket", "KEY_ID": "id", "SECRET": "key"}
    stores = read_stores({f"PERILUNE_STORE_{name}": value for name, value in store.items()})
    settings.STORAGES = settings.STORAGES | {"weights": stores["weights"]}
    for name in ("second", "third"):
        set_judge(name, model=name)
    return Scene(organizer, provider, settings)
