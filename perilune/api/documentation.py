"""Serves the schema, and a page to browse it."""

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

schema = SpectacularJSONAPIView.as_view(authentication_classes=[])
# Swagger UI sets styles inline. The page shows nothing that a user wrote.
page = csp_update({"style-src": [SELF, UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api:schema", authentication_classes=[])
)


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    """Where a program that knows only the API's address finds the rest."""
    return JsonResponse(
        {
            name: request.build_absolute_uri(reverse(f"api:{name}"))
            for name in ("schema", "docs", "rounds")
        }
    )
