"""The PC algorithm and its variants, all on one compiled kernel."""
