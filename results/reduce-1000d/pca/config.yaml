title: Where is the spectrum's knee?
command: reduce
input: ../../../data/data1000D.mat
method: pca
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
dims: auto
true_basis: null
plots: [spectrum]
