title: What form was a striker in, judging by the goals in 12 example games?
command: hmm
input: ../../data/striker.txt
method: decode
seed: 0
variable: null
transpose: false
columns: []
drop: []
missing: null
group: null
time: []
labels: null
forecast: 0
model: ../../configs/models/striker.yaml
