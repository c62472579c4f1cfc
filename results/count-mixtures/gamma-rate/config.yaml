title: Does the negative binomial beat the Poisson and the geometric?
command: fit
input: ../../../data/counts.csv
seed: 0
variable: null
transpose: false
columns: [overdispersed]
drop: []
missing: null
labels: null
standardize: false
pca: null
holdout: null
reference: []
max_iter: 1000
tol: 1.0e-10
sweep:
  method: [poisson, poisson-exponential, negative-binomial]
plots: [fit]
