title: Which kinds of image are among the binary digits?
command: cluster
method: bernoulli
input: binarydigits.txt
each: {k: [2, 3, 4, 7, 10]}
plots: means,trace
