# After a backlog, a full poll takes 2.5 s and the limit is 1.5 s. The consumer is evicted before it
# can commit, so the next owner gets the same poll, and the same happens to it.
about: Polls outlast max.poll.interval.ms, so nothing is ever committed
shows: {finding: lag.at_load_end, cause: rebalancing}

duration: 14s
drain: 5s    # it would never finish
topic: {partitions: 2}
workload: {rate: 100, backlog: 2400, skew: uniform}
consumer:
  max.poll.interval.ms: 1500
app: {members: 2, handler: 5ms}
expect:
  lag.at_load_end: "< 1000"

fix:
  consumer.max.poll.records: 50
