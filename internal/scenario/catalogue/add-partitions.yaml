# More partitions change where keys hash to. An account's new events are read at once from a new
# partition, while its earlier ones still wait in the old one.
about: Adding partitions under lag lets new events overtake old ones
shows: {finding: reordered, cause: partitions-added}

duration: 14s
topic: {partitions: 3}
workload: {rate: 1000, backlog: 15000, skew: uniform, entities: 1000}
app: {members: 3, handler: 1ms}
faults:
  - {at: 1s, do: add-partitions, count: 3}
expect:
  split: any    # keys move either way

fix:
  faults.0.drain: true    # pause, drain, expand, refresh, resume
