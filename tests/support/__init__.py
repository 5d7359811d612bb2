"""What the tests and the benchmarks share: made-up inputs, and real servers on loopback."""
