"""A server for prize competitions on moonshot benchmarks."""
