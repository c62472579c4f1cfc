title: What does each fit look like, and which does BIC choose?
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
k: auto
max_k: 14
max_iter: 1000
init: null
restarts: 4
tol: 1.0e-06
covariance: auto
ridge: 1.0e-06
plots: [candidates, k]
