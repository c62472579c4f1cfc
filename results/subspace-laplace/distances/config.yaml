title: How far is each from the true subspace?
command: compare
method: compare
seed: 0
runs: [../pca, ../l1-pca, ../outliers-pca, ../outliers-l1-pca]
array: null
