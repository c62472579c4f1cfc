title: What does one chain find with unit noise, equal weights and N(0, I) priors?
command: mcmc
input: ../../../data/three-groups.csv
method: gibbs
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
chains: 1
burn_in: 5000
draws: 1000
k: 3
noise_sd: [1.0]
weights: equal
prior_mean: [0.0]
prior_sd: [1.0]
start: prior
plots: [assignments, density]
