# Each write is atomic and none is applied twice, yet an older event that finishes last overwrites a
# newer one. Comparing versions fixes state; on a ledger (app.sink: ledger) it would discard money.
about: An older event overwrites a newer one, despite deduplication
shows: {finding: wrong_state, cause: concurrent-handler}

duration: 6s
workload: {rate: 2000, entities: 300, skew: uniform}
producer:
  linger.ms: 100    # fuller polls, as on a busy system
app: {workers: 16, dispatch: any, handler: exp(4ms), guard: dedupe}
expect:
  reordered: any    # only the final state matters here

fix:
  app.guard: version
