# Round numbers, so that every figure can be checked by hand. docs/models/cost.md works it through.
cluster:
  nodes:
    compute:
      server: {base: dgx-h100, price: 300000 USD, idle_power: 2 kW, peak_power: 10 kW}
      count: 2
  fabric:
    kind: single-switch
    switch: {price: 40000 USD, power: 800 W}
    cable: {price: 1250 USD, power: 12.5 W}
site:
  pue: 1.5
  electricity: 0.10 USD/kWh
  maintenance: 5%
  rack: {rent: 12000 USD/year}
  life: 4 years
cloud: {price: 3 USD/h}
jobs:
  long: {kind: fixed, gpus: 8, duration: 10 h}
  short: {kind: fixed, gpus: 8, duration: 5 h}
