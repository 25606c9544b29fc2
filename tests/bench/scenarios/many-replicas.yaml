# 1.2 million requests in a minute, at 5 a second for each of 4,096 replicas.
name: many-replicas
cluster:
  nodes:
    compute: {server: dgx-h100, count: 512}
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 4096
    requests:
      duration: 60 s
      arrival: {kind: poisson, rate: 20480 /s}
      input_tokens: {lognormal: {median: 1000, sigma: 0.8}}
      output_tokens: {lognormal: {median: 200, sigma: 0.6}}
    slo: {ttft: 1 s}
