description: AMD CDNA 4, as in the MI355X.
source: >-
  An estimate: the calibration lends it the constants of cdna3, but for gemm_efficiency, which is from the fastest
  GEMM on an MI355X in stas00/ml-engineering. Without them it is the datasheet roofline.
maker: amd
