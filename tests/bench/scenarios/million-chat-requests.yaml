# A million requests to one chat service.
name: million-chat-requests
cluster:
  nodes:
    compute: {server: dgx-h100, count: 8}
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 64
    requests:
      count: 1000000
      arrival: {kind: poisson, rate: 640 /s}
      input_tokens: {lognormal: {median: 1000, sigma: 0.8}}
      output_tokens: {lognormal: {median: 200, sigma: 0.7}}
    slo: {ttft: 1 s, tpot: 50 ms}
