description: NVIDIA GB20x, with smaller tensor cores than the B200 and GDDR memory, as in the RTX PRO 6000 and 5090.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
