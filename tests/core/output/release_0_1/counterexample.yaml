# To see it break: gamesim run counterexample.yaml
description: mean breaks its bound 'claim' in a game of 1 round in 1 pack, with 1 expert, found by Hypothesis.
game: {type: square, low: 0.0, high: 1.0}
forecasters:
- {type: mean}
claims:
- {a: 0.5, b: 0.0, name: claim}
seed: 0
reality:
  type: recorded
  outcomes: [0.0]
  advice:
  - [1.0]
