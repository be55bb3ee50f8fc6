"""What is done to expression values once, before any method sees them."""
