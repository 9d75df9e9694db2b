# Some transactions are aborted. Their records are in the log all the same, and a consumer with Java's
# default isolation level applies them.
about: A read_uncommitted consumer applies aborted transactions
shows: {finding: vanished, cause: aborted-read}

duration: 5s
client: franz-go
workload:
  rate: 1000
  transaction: {records: 250, abort: 40%}

fix:
  consumer.isolation.level: read_committed
