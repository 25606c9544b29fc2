# Only what no other table can decide.
constants:
  architectures.ampere.convolution_efficiency:
    prior: 0.7
    rows: {model: [ResNet*, SD*, Wan*], gpu: ["*A100*", "*H100*"]}
    also:
      - architectures.hopper.convolution_efficiency
      - architectures.blackwell.convolution_efficiency
      - architectures.cdna2.convolution_efficiency
      - architectures.cdna3.convolution_efficiency
      - architectures.xe-hpc.convolution_efficiency
      - architectures.generic.convolution_efficiency
  architectures.ada-geforce.convolution_efficiency:  # slower tensor cores are easier to keep fed
    prior: 0.7
    rows: {model: [ResNet*, SD*, Wan*], gpu: RTX*}
    also:
      - architectures.ampere-workstation.convolution_efficiency
      - architectures.ada.convolution_efficiency
      - architectures.blackwell-workstation.convolution_efficiency
  serving-software.pytorch-eager.kernel_launch: {prior: 30 us, rows: {task: inference}}
  serving-software.pytorch-eager.elementwise_traffic: {prior: 2, spread: 0.35, rows: {task: inference}}
