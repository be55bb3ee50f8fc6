"""Network methods, one file each, with their table, resampling and `infer`."""
