title: Are the two likelihoods equal?
command: compare
method: compare
seed: 0
runs: [../closed-form, ../em]
array: null
no_plots: true
