title: Are the pixels fair coins, one biased coin, or each a coin of its own?
command: fit
input: ../../data/binarydigits.txt
method: bernoulli-evidence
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
