# A leader that is cut off from its peers goes on acknowledging. When it comes back another broker
# leads, and all that it took meanwhile is cut from its log.
about: With acks=1, an isolated leader acknowledges records that are then lost
shows: {finding: lost, cause: truncation}

duration: 19s
workload: {rate: 1500}
producer:
  acks: 1    # which silently turns idempotence off
faults:
  - {at: 2s, do: isolate-broker, for: 14s}

fix:
  producer.acks: all
  topic.config.min.insync.replicas: 2
