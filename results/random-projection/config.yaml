title: How far does a random projection distort distances and inner products?
command: reduce
input: ../../data/unit-vectors.mat
method: random-projection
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
dims: 512
true_basis: null
plots: [distortion]
