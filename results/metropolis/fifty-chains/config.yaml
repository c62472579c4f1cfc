title: Does the average of 50 stuck chains mean anything?
command: mcmc
method: mh
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
chains: 50
burn_in: 10000
draws: 1000
density: two-modes
names: []
bounds: []
start: [0.0]
step: [0.5]
plots: [chain-means, density]
