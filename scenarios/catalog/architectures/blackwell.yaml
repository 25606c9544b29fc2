description: NVIDIA Blackwell for data centers, as in the B200, the GB200 and the B300.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
