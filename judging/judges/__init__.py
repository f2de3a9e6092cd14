"""The judges and how to call them. Nothing here imports Django or Celery."""
