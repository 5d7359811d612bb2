"""The harness: runs a claim's two scripts blind, and computes the verdict."""
