"""The speed benchmark. Run it with `python3 -m benchmarks`."""
