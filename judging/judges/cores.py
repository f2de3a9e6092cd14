import os


def busy_cores() -> int:
    """How many cores to give a model's work, each with a thread of its own."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)
