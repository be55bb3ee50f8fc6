"""The default method. docs/consensus.md gives its steps with their reasons."""
