from django.urls import include, path

from perilune import errors

urlpatterns = [
    path("api/v1/", include("perilune.api.urls")),
    path("accounts/", include("allauth.urls")),
    path("", include("perilune.web.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler429 = errors.too_many_tries  # allauth looks for this one.
handler500 = errors.server_error
