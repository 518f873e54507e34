"""Guarantees in terms of the ranges that occurred, so that they need no bounded game. docs/proofs.md proves them."""
