title: Does a chain always approach its stationary distribution?
command: mcmc
input: ../../../data/switching.csv
method: chain
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
start: ['off']
horizon: 10
plots: [evolution]
