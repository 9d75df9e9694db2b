seed: 7
duration: 1s
warmup: 100ms
drain: 5m0s
client: librdkafka
cluster:
  brokers: 1
  controllers: 1
  config: {}
topic:
  partitions: 3
  replication: 1
  config:
    cleanup.policy: delete
    min.insync.replicas: 1
    retention.ms: 3600000
workload:
  rate: 400
  entities: 20
  skew: zipf(1.1)
  key: random
  size: 256
  compressible: 50%
  producers: 1
app:
  command: bin/clients/python/bin/python examples/librdkafka/consumer.py --no-wait
  members: 2
  concurrency: 1
  handler: 0s
  workers: 1
  dispatch: partition
  commit: after
  guard: none
  sink: state
limits:
  rate: 10000
  bytes: 1073741824
  partitions: 100
# Also in effect for producer:
#   acks: all
#   batch.num.messages: 10000
#   batch.size: 1000000
#   compression.level: -1
#   compression.type: none
#   delivery.timeout.ms: 300000
#   enable.idempotence: false
#   linger.ms: 5
#   max.in.flight.requests.per.connection: 1000000
#   message.max.bytes: 1000000
#   partitioner: consistent_random
#   queue.buffering.max.kbytes: 1048576
#   queue.buffering.max.messages: 100000
#   reconnect.backoff.max.ms: 10000
#   reconnect.backoff.ms: 100
#   request.timeout.ms: 30000
#   retries: 2147483647
#   retry.backoff.max.ms: 1000
#   retry.backoff.ms: 100
#   socket.timeout.ms: 60000
#   sticky.partitioning.linger.ms: 10
#   topic.metadata.refresh.interval.ms: 300000
#   transaction.timeout.ms: 60000
producer: {}
# Also in effect for consumer:
#   auto.commit.interval.ms: 5000
#   auto.offset.reset: earliest
#   enable.auto.offset.store: true
#   fetch.max.bytes: 52428800
#   fetch.min.bytes: 1
#   fetch.wait.max.ms: 500
#   group.protocol: classic
#   heartbeat.interval.ms: 3000
#   isolation.level: read_committed
#   max.partition.fetch.bytes: 1048576
#   max.poll.interval.ms: 300000
#   max.poll.records: 500
#   partition.assignment.strategy: range,roundrobin
#   retry.backoff.max.ms: 1000
#   retry.backoff.ms: 100
#   session.timeout.ms: 6000
#   socket.timeout.ms: 60000
#   topic.metadata.refresh.interval.ms: 300000
consumer: {}
# Also in effect for expect:
#   corrupt: 0
#   duplicated: any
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
faults: []
