# Two seconds of traffic at several times what the consumers can handle. Lag rises and drains, which
# is what a log is for. This scenario passes.
about: Lag rises and drains; this is no incident, and it passes
shows: {cause: burst}

duration: 14s
workload: {rate: "burst(600, 6000, 3s, 2s)", skew: uniform}
app: {handler: 1500us}
expect:
  lag.at_load_end: "< 2000"

fix:    # only if the wait matters
  app.members: 12
