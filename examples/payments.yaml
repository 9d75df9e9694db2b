# A payments service through a broker restart and a pod crash. Start from this, with your own figures.
name: payments
duration: 30s
topic:
  partitions: 12
  replication: 3
  config: {min.insync.replicas: 2}
workload:
  rate: 2000
  entities: 10000
  skew: zipf(1.1)
  key: entity
  size: 512
producer:
  enable.idempotence: true
  acks: all
app:
  members: 4
  handler: lognormal(200us, 2ms)
  sink: ledger
  guard: dedupe    # a ledger must not book a redelivered event twice
faults:
  - {at: 5s, do: stop-broker, for: 3s}
  - {at: 20s, do: crash-consumer}
expect:
  ledger.wrong_declines: 0
  recovery: "< 20s"
