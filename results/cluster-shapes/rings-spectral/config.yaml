command: cluster
input: ../../../data/rings.csv
method: spectral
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
k: auto
max_k: null
units: auto
neighbors: 10
plots: [partition, eigenvalues]
