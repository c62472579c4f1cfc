title: Do the fitted mean parameters equal the average sufficient statistics?
command: fit
input: families.csv
plots: fit
steps:
  normal: {method: normal, columns: "normal1:normal2"}
  binomial: {method: binomial, columns: binomial, trials: 10}
  multinomial: {method: multinomial, columns: "multinomial1:multinomial3"}
  poisson: {method: poisson, columns: poisson}
  beta: {method: beta, columns: beta}
  gamma: {method: gamma, columns: gamma}
  dirichlet: {method: dirichlet, columns: "dirichlet1:dirichlet3"}
