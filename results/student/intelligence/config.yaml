title: How likely is a student with a letter to be intelligent?
command: bayesnet
input: ../../../configs/models/student.yaml
method: query
seed: 0
query: [Intelligence]
given: [Letter=1]
joint: false
most_probable: false
cases: null
samples: null
plots: [marginals]
