title: Do squared half-normal draws follow the derived density?
command: fit
input: ../../data/squares.csv
method: gamma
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
reference: [0.5, 0.5]
