title: Where are the centres of three groups of points?
command: mcmc
method: gibbs
input: three-groups.csv
k: 3
steps:
  from-the-prior:
    title: What does one chain find with unit noise, equal weights and N(0, I) priors?
    noise_sd: 1
    weights: equal
    prior_mean: 0
    prior_sd: 1
    start: prior
    burn_in: 5000
    draws: 1000
    chains: 1
    plots: assignments, density
  several-chains:
    title: Does every chain that starts from the prior find the three groups?
    noise_sd: 1
    weights: equal
    prior_mean: 0
    prior_sd: 1
    start: prior
    burn_in: 5000
    draws: 1000
    chains: 30
    plots: traces
  defaults:
    title: What changes when the priors scale to the data, and the noise and weights are learned?
    plots: density
