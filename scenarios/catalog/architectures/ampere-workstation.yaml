description: NVIDIA GA10x, on another process than GA100 and with GDDR memory, as in the A40, the A10 and the RTX 3080.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
