# There are four event types, so at most four of the twelve partitions get anything. An account's
# events are spread over those, which breaks their order as well.
about: A key with few values leaves most partitions empty
shows: {finding: lag.seconds, cause: hot-partition}

duration: 10s
workload: {rate: 1200, skew: uniform, key: event-type}
app: {members: 12, handler: 4ms}
expect:
  lag.seconds: "< 3s"

fix:
  workload.key: entity
