title: For contrast, hwml's defaults
command: mlp
input: ../../../data/airfoil_self_noise.dat
method: auto
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
target: null
validation: 0.2
test: 0.2
standardize: true
pca: null
hidden: [64, 64]
activation: relu
optimizer: adam
learning_rate: 0.01
l2: auto
max_iter: 2000
tol: 0.003
