"""The cases of bench_interfaces.py. Each module lists those of one area as `CASES`."""
