title: Are intelligence and work independent given the letter?
command: bayesnet
input: ../../../configs/models/student.yaml
method: independence
seed: 0
between: [Intelligence, Work]
given: [Letter]
plots: [network]
