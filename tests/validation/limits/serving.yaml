{speed: 9, ttft: 21}
