repo:
  namespace: pliant
  api: v2.0
