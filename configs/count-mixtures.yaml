title: What do Poisson counts look like when their rate is random?
command: fit
input: counts.csv
steps:
  exponential-rate:
    title: Does EM reach the geometric distribution's closed form?
    method: poisson-exponential
    columns: geometric
  gamma-rate:
    title: Does the negative binomial beat the Poisson and the geometric?
    method: poisson,poisson-exponential,negative-binomial
    columns: overdispersed
    plots: fit
