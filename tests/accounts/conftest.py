import pytest
from django.core.cache import cache


@pytest.fixture
def fresh_limits(transactional_db, settings, tmp_path):
    settings.DATA = tmp_path  # The rates are counted in a file there.
    cache.clear()
