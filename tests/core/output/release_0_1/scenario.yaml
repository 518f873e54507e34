name: old
description: null
game: {type: square, low: 0.0, high: 1.0}
reality:
  type: recorded
  outcomes: [0.0, 1.0, 1.0]
  advice:
  - [0.25]
  - [0.5]
  - [1.0]
  objects: null
packs: null
delay: {rounds: 0, column: null, arrival: null, date: null}
shuffle: false
experts: []
forecasters:
- {type: mean, name: null}
claims: []
oracles: []
segments: {}
seed: 0
repeat: 1
sweep:
  delay:
  - {rounds: 0, column: null, arrival: null, date: null}
  - {rounds: 1, column: null, arrival: null, date: null}
published: null
