title: Does EM reach the geometric distribution's closed form?
command: fit
input: ../../../data/counts.csv
method: poisson-exponential
seed: 0
variable: null
transpose: false
columns: [geometric]
drop: []
missing: null
labels: null
standardize: false
pca: null
holdout: null
max_iter: 1000
tol: 1.0e-10
