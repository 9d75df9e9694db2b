# Half of the accounts move from a Java service to one on librdkafka. The keys are the same, but one
# client hashes them with murmur2 and the other with CRC-32.
about: Two client libraries put the same key in different partitions
shows: {finding: split, cause: partitioner-mismatch}

duration: 6s
workload:
  rate: 2000
  handover: {at: 3s, partitioner: librdkafka, share: 50%}

fix:
  workload.handover.partitioner: java
