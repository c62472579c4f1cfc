title: Where does a Markov chain end up?
command: mcmc
method: chain
steps:
  two-classes:
    title: Does a chain have only one stationary distribution?
    input: two-classes.csv
    start: a
    horizon: 10
  switching:
    title: Does a chain always approach its stationary distribution?
    input: switching.csv
    start: "off"
    horizon: 10
    plots: evolution
