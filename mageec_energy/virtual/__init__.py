"""Stand-ins for tests: streaming instruments, and the pytest fixture. All figures are modelled."""
