"""The forms benchmark: one experiment should give one answer, however it was saved."""
