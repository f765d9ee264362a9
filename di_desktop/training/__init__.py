"""Fitting and evaluating the networks."""
