# The log is in perfect order. The consumer then hands each poll to a pool of threads, and an event
# that takes a little longer is overtaken by the next one of its account.
about: A pool of handler threads undoes the partition's order
shows: {finding: reordered, cause: concurrent-handler}

duration: 6s
workload: {rate: 2000, entities: 200}
app: {workers: 8, dispatch: any, handler: exp(1ms)}

fix:
  app.dispatch: key
