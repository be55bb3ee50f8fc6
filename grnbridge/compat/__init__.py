"""R's names over the native kernels."""
