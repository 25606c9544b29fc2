description: AMD CDNA 3, as in the MI300X and the MI325X.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: amd
