title: What do 20 wild cells do to PCA?
command: reduce
input: ../../../data/subspace-outliers.mat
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
dims: 10
true_basis: ../../../data/subspace-outliers.mat:truth.basis
no_plots: true
