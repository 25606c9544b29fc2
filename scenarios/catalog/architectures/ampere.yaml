description: NVIDIA GA100, as in the A100 and the A30.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
