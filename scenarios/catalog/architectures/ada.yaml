description: NVIDIA Ada Lovelace for servers, with ECC in its GDDR memory, as in the L40S.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: nvidia
