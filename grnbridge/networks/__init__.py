"""Network methods, one file each, and the Network that they return."""
