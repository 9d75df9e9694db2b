# A broker crashes. Until the controller notices, 9 s by default, acks=all waits for it on every
# partition; then all that the producers held arrives at once. A shorter session shortens both.
about: A broker crash stalls producers and then floods consumers
shows: {finding: lag.peak, cause: broker-unavailable}

duration: 18s
workload: {rate: 1500, skew: uniform}
app: {handler: 1500us}
faults:
  - {at: 3s, do: kill-broker, for: 12s}
expect:
  lag.peak: "< 7000"

fix:
  cluster.config.broker.session.timeout.ms: 2000
  cluster.config.broker.heartbeat.interval.ms: 400
