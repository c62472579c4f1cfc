title: Do the scores tend to PCA's as the noise goes to 0?
command: compare
method: compare
seed: 0
runs: [../pca, ../orthonormal, ../less-noise, ../least-noise]
array: scores
no_plots: true
