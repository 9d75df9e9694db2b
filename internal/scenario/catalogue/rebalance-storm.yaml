# Pods restart one after another. With the default, eager protocol each departure and each return stops every
# partition. Static membership lets a pod come back to its own partitions with no rebalance at all.
# To see the other protocols under the same restarts:
#   --set consumer.partition.assignment.strategy=cooperative-sticky
#   --set consumer.group.protocol=consumer
about: Rolling pods keep an eager group rebalancing
shows: {finding: lag.seconds, cause: rebalancing}

duration: 16s
workload: {rate: 1000, skew: uniform}
faults:
  - {at: 2s, do: restart-consumer, target: random, for: 200ms, every: 2s}
expect:
  lag.seconds: "< 2s"

fix:
  consumer.group.instance.id: pod
