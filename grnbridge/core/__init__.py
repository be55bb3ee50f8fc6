"""The types that every layer shares; nothing here knows of files or methods."""
