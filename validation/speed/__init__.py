"""The speed benchmark: each path beside its fastest peer, in one run."""
