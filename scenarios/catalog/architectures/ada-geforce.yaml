description: NVIDIA Ada Lovelace for GeForce, with half-rate tensor cores and no ECC in its memory, as in the RTX 4090.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
