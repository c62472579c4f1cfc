title: What is the maximum-likelihood estimate?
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
prior: []
