title: How much of the variance does each principal component hold?
command: reduce
input: ../../../data/synthData.mat
method: pca
seed: 0
variable: null
transpose: true
columns: []
drop: []
missing: null
labels: null
standardize: false
pca: null
holdout: null
dims: 2
true_basis: null
plots: [spectrum, scores]
