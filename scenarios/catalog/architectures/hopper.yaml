description: NVIDIA Hopper, as in the H100 and the H200.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
