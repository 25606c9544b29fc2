description: Triton Inference Server with a compiled TensorRT engine, for classifiers, encoders and generators of images
source: triton-inference-server/server
max_batch: 64
max_batch_tokens: 32768
generates_tokens: false
compiles: true
