# One account sends 60% of the traffic. Its events must go one at a time, so neither pods nor
# partitions help: only a faster handler does, or an entity that is smaller than the account.
about: One key overloads its partition while the other consumers idle
shows: {finding: lag.seconds, cause: hot-partition}

duration: 10s
topic: {partitions: 6}
workload: {rate: 1200, skew: "hot(0.01%, 60%)"}
app: {members: 6, handler: 2500us}
expect:
  lag.seconds: "< 3s"

fix:
  app.handler: 600us
