# Without idempotence the Java client puts each failed batch back at the front of its queue, so
# batches that a restart fails together are sent again in reverse.
about: Retries after a broker restart reorder the log
shows: {finding: reordered_in_log, cause: producer-retry}

duration: 20s
workload: {rate: 4000, entities: 100}
producer:
  enable.idempotence: false
  linger.ms: 1
faults:
  - {at: 3s, do: stop-broker, for: 1s}
  - {at: 14s, do: stop-broker, for: 1s}

fix:
  producer.enable.idempotence: true
