# A key is not enough: it must be the same for all of an account's events. A request id or a fresh
# UUID spreads them as surely as no key at all.
about: A key that is new for each record scatters an account
shows: {finding: reordered, cause: unstable-key}

duration: 6s
workload: {rate: 2000, entities: 1000, key: random}

fix:
  workload.key: entity
