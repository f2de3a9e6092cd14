from django.urls import include, path

from perilune import errors

urlpatterns = [
    path("api/v1/", include("perilune.api.urls")),
    path("accounts/", include("allauth.urls")),
    path("", include("perilune.web.urls")),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
