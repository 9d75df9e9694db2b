# A handler hangs on a call with no timeout. Heartbeats come from another thread, so the group sees a
# healthy member for five minutes. A short poll interval evicts it, and a guard stops its late write.
about: A hung handler keeps heartbeating while its partition stands still
shows: {finding: lag.seconds, cause: stuck-consumer}

duration: 16s
topic: {partitions: 4}
workload: {rate: 1000, skew: uniform}
faults:
  - {at: 2s, do: stall-handler, for: 12s}
expect:
  lag.seconds: "< 8s"

fix:
  consumer.max.poll.interval.ms: 1500
  app.guard: version
