"""Questions put to a finished network."""
