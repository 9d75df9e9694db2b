# The handler is fast, but one attempt in ten fails and waits 100 ms to retry in place. From outside
# it looks like slow work; nearly all of the time is backoff.
about: Failures and their backoff, not slow work, hold the consumers up
shows: {finding: lag.seconds, cause: failing-handler}

duration: 10s
workload: {rate: 700, skew: uniform}
app:
  failure: {rate: 10%, then: retry, backoff: 100ms}
expect:
  lag.seconds: "< 3s"

fix:
  app.failure.backoff: 5ms
