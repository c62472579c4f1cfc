# A change of variables gives y = x², for half-normal x, the density exp(-y/2) / sqrt(2πy).
# That is the gamma density with shape 1/2 and rate 1/2, which is drawn as the reference.
title: Do squared half-normal draws follow the derived density?
command: fit
method: gamma
input: squares.csv
reference: 0.5,0.5
