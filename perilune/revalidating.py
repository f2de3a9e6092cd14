from typing import Any

from django.http import HttpRequest
from django.middleware.http import ConditionalGetMiddleware


class Revalidation(ConditionalGetMiddleware):
    """Gives answers an ETag. Only the asker may keep one, and must ask again before using it."""

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response if response.streaming else super().process_response(request, response)
