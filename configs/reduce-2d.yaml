title: Which line fits 50 points in the plane best?
command: reduce
input: data2D.mat
dims: 1
plots: reconstructions
steps:
  buggy-pca: {method: buggy-pca}
  pca: {method: pca}
  normalized-pca: {method: normalized-pca}
  asi: {method: asi}
  fa: {method: fa, noise: isotropic, max_iter: 10, tol: 0}
  errors:
    title: The five reconstruction errors
    command: compare
    runs: [buggy-pca, pca, normalized-pca, asi, fa]
  scores:
    title: PCA and ASI share an error, but not their scores
    command: compare
    runs: [pca, asi]
    array: scores
