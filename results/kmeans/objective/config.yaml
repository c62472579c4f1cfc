title: The inertia never rises with k, and every run ends in a few steps
command: cluster
input: ../../../data/blobs.csv
method: kmeans
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
labels: null
standardize: false
pca: null
holdout: null
max_k: null
max_iter: 1000
units: auto
init: null
restarts: null
tol: 1.0e-07
sweep:
  k: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
select: min:inertia
plots: [sweep, trace]
