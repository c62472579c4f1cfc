title: How does the joint distribution factorise?
command: bayesnet
input: ../../../configs/models/student.yaml
method: describe
seed: 0
levels: null
plots: [network]
