title: How likely is a letter?
command: bayesnet
input: ../../../configs/models/student.yaml
method: query
seed: 0
query: [Letter]
given: []
joint: false
most_probable: false
cases: null
samples: null
plots: [network]
