title: What do distances along the sheet show?
command: reduce
input: ../../../data/roll.csv
method: isomap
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
dims: auto
neighbors: auto
plots: [scores, residuals]
