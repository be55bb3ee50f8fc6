"""Organisms: ids, orthologs and transcription factors."""
