# Every handler calls a database that serves four calls at once. Twelve consumers make it thrash, and
# past ten it fails calls outright. Fewer consumers get more done.
about: Consumers swamp a shared dependency, so more of them make it worse
shows: {finding: lag.seconds, cause: slow-dependency}

duration: 10s
workload: {rate: 900, skew: uniform}
producer:
  linger.ms: 20
app:
  members: 12
  handler: 0s
  dependency: {time: 3ms, capacity: 4, limit: 10}
expect:
  lag.seconds: "< 3s"

fix:
  app.members: 4
