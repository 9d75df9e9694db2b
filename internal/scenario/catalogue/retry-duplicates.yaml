# The broker writes a batch, the acknowledgement is lost, and the producer sends it again. One request
# in flight keeps the order, but only idempotence lets the broker recognise the repeat.
about: A lost acknowledgement makes the producer write a batch twice
shows: {finding: duplicated, cause: producer-retry}

duration: 6s
workload: {rate: 2000}
producer:
  enable.idempotence: false
  max.in.flight.requests.per.connection: 1
faults:
  - {at: 2s, do: drop-replies, for: 2s}
expect:
  duplicated: 0

fix:
  producer.enable.idempotence: true
