"""Cross-checks of our results against R's."""
