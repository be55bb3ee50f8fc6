"""Association measures: one file each, all filling tiles for one driver."""
