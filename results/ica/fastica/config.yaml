title: A sine, a square wave, a sawtooth and spiky noise, by FastICA
command: ica
input: ../../../data/mixed-signals.mat
method: fastica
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
dims: auto
true_sources: ../../../data/mixed-signals.mat:truth.sources
keep_wild: false
max_iter: 1000
tol: 0.0001
restarts: auto
plots: [mixtures, sources, recovery]
