title: Are intelligence and the grade independent?
command: bayesnet
input: ../../../configs/models/student.yaml
method: independence
seed: 0
between: [Intelligence, Grade]
given: []
plots: [network]
