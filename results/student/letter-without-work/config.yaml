title: How likely is a letter for an intelligent student who does not work?
command: bayesnet
input: ../../../configs/models/student.yaml
method: query
seed: 0
query: [Letter]
given: [Intelligence=1, Work=0]
joint: false
most_probable: false
cases: null
samples: null
plots: [network, marginals]
