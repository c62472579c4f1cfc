# A footballer's form, seen through the goals scored in each game.
states: [bad, average, good]
symbols: [0, 1, 2, 3+]  # "3+" takes every count from 3 up.
initial: uniform
transitions:
  - [0.7, 0.2, 0.1]
  - [0.2, 0.7, 0.1]
  - [0.1, 0.3, 0.6]
emissions:
  - [0.9, 0.1, 0, 0]
  - [0.8, 0.1, 0.1, 0]
  - [0.5, 0.3, 0.1, 0.1]
