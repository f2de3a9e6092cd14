from importlib import import_module

from django.apps import AppConfig


class WebConfig(AppConfig):
    name = "perilune.web"

    def ready(self) -> None:
        import_module("perilune.flows.tasks")  # Loads the Celery app and registers its tasks.
