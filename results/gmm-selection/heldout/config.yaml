title: Which k gives the held-out half the highest likelihood?
command: cluster
input: ../../../data/synthData.mat
method: gmm
seed: 0
variable: null
transpose: true
columns: []
drop: []
missing: null
labels: null
standardize: false
pca: 2
holdout: 0.5
max_k: null
max_iter: 1000
init: null
restarts: 4
tol: 1.0e-06
covariance: auto
ridge: 1.0e-06
sweep:
  k: [1, 2, 3, 4, 5, 6, 8, 10, 12, 14]
select: max:heldout_log_likelihood
plots: [sweep, partition]
