title: Are the grade and the letter independent given work?
command: bayesnet
input: ../../../configs/models/student.yaml
method: independence
seed: 0
between: [Grade, Letter]
given: [Work]
plots: [network]
