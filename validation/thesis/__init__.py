"""The experiments of Ghanbari (2015), chapters 3 to 5."""
