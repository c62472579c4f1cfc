Intelligence:
  states: [0, 1]
  table: [0.3, 0.7]
Work:
  states: [0, 1]
  table: [0.2, 0.8]
Grade:
  states: [0, 1, 2]
  parents: [Intelligence, Work]
  table:
    0, 0: [0.9, 0.1, 0]
    0, 1: [0.1, 0.6, 0.3]
    1, 0: [0.1, 0.7, 0.2]
    1, 1: [0, 0.1, 0.9]
Letter:
  states: [0, 1]
  parents: [Grade]
  table:
    0: [1, 0]
    1: [0.7, 0.3]
    2: [0.2, 0.8]
