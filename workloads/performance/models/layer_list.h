#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "workloads/performance/kernels/roofline.h"

namespace clustersim {

// Which of an architecture's efficiencies a layer runs at.
enum class LayerOp : std::uint8_t { gemm, convolution, attention, elementwise };

enum class Exchange : std::uint8_t {
  none,
  all_to_all,  // among all the job's GPUs; a GPU's buffer, as nccl-tests sizes it, is `exchange_bytes` times its batch
  halo,        // a GPU sends `exchange_bytes` times its batch, half to the rank before it and half to the one after
};

// One layer, or a block of like operators. Amounts are those of one repeat, and of one sample's forward pass.
struct Layer {
  std::string name;
  LayerOp op = LayerOp::gemm;
  int repeat = 1;
  int kernels = 1;
  Flops flops;
  Bytes bytes;        // read and written, weights apart
  Bytes activations;  // kept for the backward pass
  double parameters = 0;

  // A layer that names a precision always runs in it. Any other runs in the job's, and its bytes are those of 16 bits.
  std::optional<Precision> precision;

  // A table that is split over all the job's GPUs and looked up. It is not read whole, its gradients are not reduced,
  // and its update is part of its backward pass, with no gradient or optimizer state kept.
  bool sharded = false;
  int tables = 0;  // that are dealt out whole, so that one GPU has the most to look up and to send; 0 for an even split

  double head_dim = 64;  // of attention, which makes a score for every 4 * head_dim FLOPs

  Exchange exchange = Exchange::none;  // after the forward pass, and again in the backward pass
  Bytes exchange_bytes;

  bool once = false;  // an encoder or decoder that runs once for a request, outside the denoising loop
  double growth = 1;  // FLOPs grow as this power of the pixels: 2 for self-attention, 0 for a text encoder

  bool operator==(const Layer&) const = default;
};

struct Resolution {
  int width = 0, height = 0;

  bool operator==(const Resolution&) const = default;
};

// The size of an image or a video. What a job leaves out is the model's own.
struct Media {
  std::optional<Resolution> resolution;
  std::optional<int> frames, denoising_steps;

  bool operator==(const Media&) const = default;
};

struct LayerList {
  std::vector<Layer> layers;
  bool backward = true;  // false for a solver: no backward pass, gradients or optimizer
  Media media;           // the size that the layers' amounts are stated for
  int frame_stride = 1;  // frames after the first that share one latent frame
  int guidance = 1;      // samples in a denoising step for each request: 2 with classifier-free guidance

  bool operator==(const LayerList&) const = default;
};

double parameters(const LayerList& model);

// A model's layers at one size and precision. Each has its `precision` set, and its bytes in that precision. Serving a
// batch takes `once`, then `steps` times `step` on `guidance` times the batch. Training runs `step` alone.
struct Passes {
  std::vector<Layer> once, step;
  int steps = 1, guidance = 1;
};

// Throws InputError, with the path {"resolution"}, {"frames"} or {"denoising_steps"}, for a size that the model lacks.
Passes passes(const LayerList& model, const Media& media, Precision precision);

// For the layers of `Passes`, over all repeats and without the exchange.
Seconds forward_time(const Gpu& gpu, const Layer& layer, double batch);
Seconds backward_time(const Gpu& gpu, const Layer& layer, double batch);

}  // namespace clustersim
