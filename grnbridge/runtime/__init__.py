"""Compilation, threads, memory limits and linear algebra; nothing here knows about genes."""
