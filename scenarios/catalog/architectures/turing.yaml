description: NVIDIA Turing, as in the T4.
source: >-
  An estimate: the calibration lends it the constants of ampere-workstation. Without them it is the datasheet
  roofline.
maker: nvidia
