"""A bootstrap interval for the MIC of a simulated quadratic relation."""

import numpy as np

from grnbridge.compat import minerva, mvtnorm, sample, set_seed

set_seed(2015)

z = mvtnorm.rmvnorm(120, sigma=[[1, 0.3], [0.3, 1]])
x = z[:, 0]
y = x**2 + z[:, 1] / 2

resampled = []
for _ in range(50):
    rows = sample(120, replace=True) - 1  # sample counts from 1, as in R
    resampled.append(minerva.mine(x[rows], y[rows]).MIC)
low, high = np.quantile(resampled, [0.05, 0.95])
print(f"MIC {minerva.mine(x, y).MIC:.8f}, from {low:.8f} to {high:.8f}")
