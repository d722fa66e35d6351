checks:
  tests: { tier: T1, use: node_test }
