title: How many parameters does the graph save if every variable has 10 levels?
command: bayesnet
input: ../../../configs/models/student.yaml
method: describe
seed: 0
levels: 10
plots: [network]
