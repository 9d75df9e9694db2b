# A pod that is working through a full poll does not answer its liveness probe, and is killed before
# it can commit. Its replacement waits out the old session, and then gets the same poll.
about: A liveness probe restarts pods for being busy
shows: {finding: lag.at_load_end, cause: rebalancing}

duration: 14s
drain: 5s    # it would never finish
topic: {partitions: 2}
workload: {rate: 100, backlog: 2400, skew: uniform}
app: {members: 2, handler: 5ms, liveness: 1500ms}
expect:
  lag.at_load_end: "< 1000"

fix:
  consumer.max.poll.records: 50
