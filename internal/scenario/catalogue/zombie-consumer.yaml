# A pod freezes for longer than its session, as in a long garbage collection. The group moves on; the
# pod wakes and finishes its poll, writing old events over newer ones.
about: A frozen consumer wakes and writes after it has been replaced
shows: {finding: zombie, cause: handover}

duration: 18s
workload: {rate: 1500}
faults:
  - {at: 2s, do: freeze-consumer, for: 13s}

fix:
  app.guard: version
