seed: 7
duration: 1s
warmup: 100ms
drain: 5m0s
client: java
cluster:
  brokers: 3
  controllers: 1
  config: {}
topic:
  partitions: 3
  replication: 3
  config:
    min.insync.replicas: 2
workload:
  rate: 300
  entities: 20
  skew: zipf(1.1)
  key: random
  size: 256
  compressible: 50%
  producers: 1
app:
  members: 2
  concurrency: 1
  handler: 200us
  workers: 1
  dispatch: partition
  commit: after
  guard: none
  sink: ledger
# Also in effect for producer:
#   acks: all
#   batch.size: 16384
#   buffer.memory: 33554432
#   compression.gzip.level: -1
#   compression.lz4.level: 9
#   compression.type: none
#   compression.zstd.level: 3
#   delivery.timeout.ms: 120000
#   enable.idempotence: true
#   linger.ms: 5
#   max.block.ms: 60000
#   max.in.flight.requests.per.connection: 5
#   max.request.size: 1048576
#   metadata.max.age.ms: 300000
#   partitioner.adaptive.partitioning.enable: true
#   partitioner.ignore.keys: false
#   reconnect.backoff.max.ms: 1000
#   reconnect.backoff.ms: 50
#   request.timeout.ms: 30000
#   retries: 2147483647
#   retry.backoff.max.ms: 1000
#   retry.backoff.ms: 100
#   transaction.timeout.ms: 60000
producer: {}
# Also in effect for consumer:
#   auto.commit.interval.ms: 5000
#   auto.offset.reset: earliest
#   fetch.max.bytes: 52428800
#   fetch.max.wait.ms: 500
#   fetch.min.bytes: 1
#   group.protocol: classic
#   isolation.level: read_uncommitted
#   max.partition.fetch.bytes: 1048576
#   max.poll.interval.ms: 300000
#   max.poll.records: 500
#   metadata.max.age.ms: 300000
#   partition.assignment.strategy: range,cooperative-sticky
#   request.timeout.ms: 30000
#   retry.backoff.max.ms: 1000
#   retry.backoff.ms: 100
#   session.timeout.ms: 6000
consumer:
  heartbeat.interval.ms: 100
# Also in effect for expect:
#   corrupt: 0
#   duplicated: 0
#   lost: 0
#   redelivered: any
#   reordered: 0
#   reordered_in_log: 0
#   skipped: 0
#   split: 0
#   superseded: any
#   undelivered: 0
#   vanished: 0
#   wrong_state: 0
#   zombie: 0
expect: {}
faults:
  - {do: restart-consumer, at: 400ms, target: busiest, for: 100ms}
