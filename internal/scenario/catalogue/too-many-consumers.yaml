# Three pods of five consumers share ten partitions. A partition has one reader, so five consumers
# have nothing to do. This scenario passes.
about: More consumers than partitions leaves some idle; it passes
shows: {cause: idle-consumers}

duration: 6s
topic: {partitions: 10}
workload: {rate: 1000, skew: uniform}
app: {members: 3, concurrency: 5}

fix:
  app.concurrency: 3
