"""What is known about the samples, from tables."""
