# With no retries nothing can overtake, because whatever a restart catches is dropped. In the Java
# client retries=0 also turns idempotence off, without a word.
about: retries=0 buys order by dropping records
shows: {finding: undelivered, cause: never-acked}

duration: 10s
workload: {rate: 2000}
producer:
  retries: 0
faults:
  - {at: 3s, do: stop-broker, for: 1s}

fix:
  producer.retries: null    # back to the default
  producer.enable.idempotence: true
