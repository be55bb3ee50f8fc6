"""Scoring a network against a gold standard."""
