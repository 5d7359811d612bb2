"""Tests a paper's claims in a sandbox, with verdicts that the harness computes."""
