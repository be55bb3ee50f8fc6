"""Networks, priors and regulator lists, in and out."""
