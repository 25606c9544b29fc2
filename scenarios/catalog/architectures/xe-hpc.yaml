description: Intel Xe-HPC, as in the Data Center GPU Max 1550.
source: Its constants are in the calibration; without them it is the datasheet roofline.
maker: intel
