title: How far does a random projection distort distances and inner products?
command: reduce
method: random-projection
input: unit-vectors.mat
dims: 512  # The plot also measures smaller sizes, down to 16.
plots: distortion
