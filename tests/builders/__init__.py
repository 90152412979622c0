"""Modules that make documents for tests. Each may define fuzz_seeds(), which yields bytes."""
