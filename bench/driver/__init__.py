"""The benchmark driver."""
