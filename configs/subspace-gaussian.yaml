title: Under Gaussian noise, do PCA and a tied autoencoder find the true subspace?
command: reduce
input: subspace-gaussian.mat
true_basis: subspace-gaussian.mat:truth.basis
dims: 10
steps:
  pca: {method: pca, no_plots: true}
  autoencoder: {method: autoencoder, tied: true, plots: trace}
  distances:
    title: How far is each from the true subspace?
    command: compare
    runs: [pca, autoencoder]
