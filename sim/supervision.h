#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>

#include "sim/non_copyable.h"

namespace clustersim {

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "Interrupted."; }
};

// Lets a caller stop the simulations that its thread runs, and those that `run_on_cores` starts from there.
class Supervision : NonCopyable {
 public:
  static constexpr std::chrono::milliseconds polled_every{20};

  // `should_stop` is called only on this thread. With `one_thread`, work stays there unless threads are asked for.
  Supervision(std::function<bool()> should_stop, bool one_thread);
  ~Supervision();

  static Supervision*& current();  // of this thread, or null
  bool one_thread() const { return one_thread_; }
  void check();

 private:
  std::function<bool()> should_stop_;
  bool one_thread_;
  Supervision* outer_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_ = std::chrono::steady_clock::now() + polled_every;
  std::atomic<bool> stopped_ = false;
};

// Throws Interrupted once the supervisor, if there is one, wants to stop.
void stop_if_interrupted();

}  // namespace clustersim
