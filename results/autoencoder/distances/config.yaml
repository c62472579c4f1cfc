title: How far is each from the true subspace?
command: compare
method: compare
seed: 0
runs: [../pca, ../untied, ../fa, ../weighted]
array: null
