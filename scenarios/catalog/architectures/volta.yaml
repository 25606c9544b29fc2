description: NVIDIA Volta, as in the V100.
source: >-
  An estimate: the calibration lends it the constants of ampere. Without them it is the datasheet roofline.
maker: nvidia
