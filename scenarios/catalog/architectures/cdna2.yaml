description: AMD CDNA 2, as in the MI250X.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: amd
