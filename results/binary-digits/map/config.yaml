title: How far does a Beta(3, 3) prior pull it towards 1/2?
command: fit
input: ../../../data/binarydigits.txt
method: bernoulli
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
reference: []
prior: [3.0, 3.0]
