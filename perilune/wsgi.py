import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "perilune.settings")
_django = get_wsgi_application()

from perilune.admitting import PLACES, Places, admitted  # noqa: E402
from perilune.busy_boards import BusyBoards  # noqa: E402
from perilune.content_types import without_charsets  # noqa: E402
from perilune.observing import observed  # noqa: E402

_places = Places(PLACES)
application = observed(BusyBoards(admitted(without_charsets(_django), _places), _places))
# What is loaded by now stays, so the collector need not walk it again.
gc.freeze()
