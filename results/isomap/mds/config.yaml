title: What do straight-line distances show?
command: reduce
input: ../../../data/roll.csv
method: mds
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
labels: band
standardize: false
pca: null
holdout: null
dims: 3
given: rows
plots: [scores, residuals]
