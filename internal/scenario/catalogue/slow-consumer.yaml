# Two consumers handle 400 records a second each, and 1,500 arrive. The load is even and there are
# partitions to spare, so this is the one case in which more pods are the answer.
about: Too few consumers for the rate; more of them do help
shows: {finding: lag.seconds, cause: slow-consumer}

duration: 10s
workload: {rate: 1500, skew: uniform}
app: {members: 2, handler: 2500us}
expect:
  lag.seconds: "< 3s"

fix:
  app.members: 6
