title: Does a chain have only one stationary distribution?
command: mcmc
input: ../../../data/two-classes.csv
method: chain
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
start: [a]
horizon: 10
