title: What do six chains see with steps of sd 5?
command: mcmc
method: mh
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
chains: 6
burn_in: 10000
draws: 1000
density: two-modes
names: []
bounds: []
start: [0.0]
step: [5.0]
plots: [traces, density]
