# The keys that format 1.2 adds. Do not edit it: later releases must run it as it is.
name: formats
cluster:
  nodes:
    old: {server: {base: DGX-A100, pcie: {nics_on_cpus: true}}, count: 2}
    new: {server: dgx-h200, count: 1, speed: 2}
jobs:
  traced:
    kind: execution-trace
    files: "chakra-1.2.{rank}.et"
    groups: groups-1.2.json
    recorded_on: h100-sxm
    precision: fp16
    steps: 3
  chat:
    kind: serving
    model: llama-3.1-8b
    requests: {file: lengths-1.2.csv, count: 5, arrival: {kind: poisson, rate: 10 /s}}
  logged:
    kind: replay
    file: jobs-1.2.csv
    columns: {eligible: free, nodes: hosts, instances: copies, gpu_type: card}
    shards_per_gpu: 4
    gpu_tres: [1001]
  hold: {kind: fixed, gpus: 4, submit: 1 s, duration: 1 min, placement: {group: old}}
