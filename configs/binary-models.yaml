title: Are the pixels fair coins, one biased coin, or each a coin of its own?
command: fit
method: bernoulli-evidence
input: binarydigits.txt
