# A nightly suite: what must hold, and what must still be caught.
scenarios:
  - payments.yaml
  - run: payments.yaml
    name: payments-chaos
    chaos: true
    set: {faults: [], duration: 60s, expect.recovery: any}
  - run: payments.yaml
    name: payments-unkeyed
    must: fail
    set: {workload.key: none, faults: [], duration: 10s, expect.recovery: any}
  - retry-reorder
  - {run: retry-reorder, fixed: true}
