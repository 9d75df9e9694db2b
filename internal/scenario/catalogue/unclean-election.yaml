# acks=all means all replicas that are in sync, and that can be one. The followers leave, the leader
# dies, and an unclean election hands the partition to a follower that is behind.
about: An unclean election loses records despite acks=all
shows: {finding: lost, cause: truncation}

duration: 32s
topic:
  partitions: 3
  config:
    min.insync.replicas: 1
    unclean.leader.election.enable: true
workload: {rate: 1000}
app: {members: 3}
faults:
  - {at: 2s, do: stop-broker, target: follower, for: 10s}
  - {at: 2s, do: stop-broker, target: follower, for: 10s}
  - {at: 11s, do: kill-broker, target: leader, for: 18s}

fix:
  topic.config.min.insync.replicas: 2
  topic.config.unclean.leader.election.enable: false
