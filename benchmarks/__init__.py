"""Speed and size, each beside its baseline. Run with `python -m benchmarks [NAME ...]`."""
