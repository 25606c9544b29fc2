# An hour of a service with two replicas on each GPU.
name: time-sliced-service
cluster:
  nodes:
    compute: {server: dgx-h100, count: 1, time_slices: 2}
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 16
    requests:
      duration: 1 h
      arrival: {kind: poisson, rate: 10 /s}
      input_tokens: {lognormal: {median: 1000, sigma: 0.8}}
      output_tokens: {lognormal: {median: 200, sigma: 0.6}}
    slo: {ttft: 1 s}
