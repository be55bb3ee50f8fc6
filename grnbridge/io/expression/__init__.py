"""Expression from files and from users' objects."""
