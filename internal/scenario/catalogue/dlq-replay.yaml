# Failed events go to a dead-letter topic while their accounts move on. Replayed at full speed, they
# arrive after their successors, and bury live traffic under a spike of lag.
about: Replaying dead letters applies old events last, in a spike of lag
shows: {finding: reordered, cause: replay}

duration: 18s
workload: {rate: 1500, skew: uniform, entities: 2000}
app:
  handler: 1ms
  failure: {rate: 30%, then: dead-letter}
faults:
  - {at: 12s, do: replay-dlq, rate: max}

fix:
  app.guard: version
  faults.0.rate: 1200
