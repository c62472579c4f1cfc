title: Does EM reach probabilistic PCA's closed form?
command: reduce
input: data1000D.mat
no_plots: true
steps:
  closed-form:
    title: What is the greatest likelihood?
    method: ppca
  em:
    title: How does EM climb from a random start?
    method: fa
    noise: isotropic
    start: random
    no_plots: false
    plots: trace
  likelihoods:
    title: Are the two likelihoods equal?
    command: compare
    runs: [closed-form, em]
  pca: {method: pca}
  orthonormal:
    title: What is the same model with orthonormal loadings?
    method: ppca
    orthonormal: true
  less-noise: {method: ppca, orthonormal: true, noise_variance: 0.01}
  least-noise: {method: ppca, orthonormal: true, noise_variance: 0.0001}
  scores:
    title: Do the scores tend to PCA's as the noise goes to 0?
    command: compare
    runs: [pca, orthonormal, less-noise, least-noise]
    array: scores
