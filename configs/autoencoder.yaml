title: Which subspace does a linear autoencoder learn?
command: reduce
input: factors.mat
true_basis: factors.mat:truth.basis
dims: 2
steps:
  pca: {method: pca, no_plots: true}
  untied:
    title: Does a free encoder and decoder find PCA's subspace?
    method: autoencoder
    plots: trace
  fa:
    title: What does factor analysis find, learning the noise itself?
    method: fa
    noise: diagonal
    no_plots: true
  weighted:
    title: Weighted by the known uniquenesses, does it find the factor model's?
    method: autoencoder
    uniquenesses: factors.mat:truth.uniquenesses
    no_plots: true
  distances:
    title: How far is each from the true subspace?
    command: compare
    runs: [pca, untied, fa, weighted]
