"""Starts Django, and then answers with the program that is named."""

import sys
from importlib import import_module

from benchmarks.processes import serve
from perilune.cli.startup import start_django

if __name__ == "__main__":
    start_django()
    serve(import_module(f"benchmarks.programs.{sys.argv[1]}").answer)
