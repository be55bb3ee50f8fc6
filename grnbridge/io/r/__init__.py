"""R's files, read and written without R."""
