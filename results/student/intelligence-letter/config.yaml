title: Are intelligence and the letter independent given the grade?
command: bayesnet
input: ../../../configs/models/student.yaml
method: independence
seed: 0
between: [Intelligence, Letter]
given: [Grade]
plots: [network]
