# Records with no key go to whichever partition the producer is filling, so one account's events are
# read by different consumers, each at its own pace.
about: Records without a key scatter an account over partitions
shows: {finding: reordered, cause: no-key}

duration: 6s
workload: {rate: 2000, entities: 1000, key: none}

fix:
  workload.key: entity
