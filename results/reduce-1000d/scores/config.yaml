title: PCA and ASI share an error, but not their scores
command: compare
method: compare
seed: 0
runs: [../pca, ../asi]
array: scores
