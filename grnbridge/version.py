"""In a module of its own, so that the lower layers need not import the public names."""

__version__ = "0.3.0"
