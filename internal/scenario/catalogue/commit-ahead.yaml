# The consumer commits a poll as soon as it has it, and dies before it has handled it. The next owner
# starts after those records.
about: Committing before handling skips records on a crash
shows: {finding: skipped, cause: commit-ahead}

duration: 12s
workload: {rate: 1500}
app: {commit: before}
faults:
  - {at: 2s, do: crash-consumer, for: 1s}

fix:
  app.commit: after
