# Half as many requests, at the same rate for each replica, on 64 replicas. An hour of them would be sampled.
base: many-replicas.yaml
name: few-replicas
cluster:
  nodes:
    compute: {count: 8}
jobs:
  chat:
    replicas: 64
    requests: {duration: 1920 s, arrival: {rate: 320 /s}}
