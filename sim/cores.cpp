#include "sim/cores.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "sim/supervision.h"

namespace clustersim {
namespace {

thread_local bool is_task_thread = false;

class TaskThreads {
 public:
  TaskThreads(std::size_t count, const std::function<Delivery(std::size_t)>& task, std::size_t threads)
      : task_(task), end_(count), finished_(std::min(count, 64 * threads)) {}

  ~TaskThreads() {
    change([this] { end_ = 0; });
    for (std::thread& thread : threads_) thread.join();
  }

  void add_thread() {
    threads_.emplace_back([this, supervision = Supervision::current()] {
      Supervision::current() = supervision;
      work();
    });
  }

  Delivery next_delivery() {
    std::unique_lock lock(mutex_);
    Delivery& slot = finished_[delivered_ % finished_.size()];
    do {
      lock.unlock();
      stop_if_interrupted();
      lock.lock();
    } while (!changed_.wait_for(lock, Supervision::polled_every, [&] { return slot != nullptr; }));
    ++delivered_;
    changed_.notify_all();
    return std::exchange(slot, nullptr);
  }

 private:
  void change(const std::function<void()>& edit) {
    const std::lock_guard lock(mutex_);
    edit();
    changed_.notify_all();
  }

  void work() {
    is_task_thread = true;
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return started_ >= end_ || started_ < delivered_ + finished_.size(); });
      if (started_ >= end_) return;
      const std::size_t index = started_++;
      lock.unlock();
      Delivery delivery;
      try {
        delivery = task_(index);
      } catch (...) {
        delivery = [error = std::current_exception()] { std::rethrow_exception(error); };
        change([this] { end_ = 0; });
      }
      change([&] { finished_[index % finished_.size()] = delivery ? std::move(delivery) : [] {}; });
    }
  }

  const std::function<Delivery(std::size_t)>& task_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t started_ = 0;
  std::size_t delivered_ = 0;
  std::size_t end_;
  std::vector<Delivery> finished_;  // a ring buffer, whose size limits how far tasks run ahead
  std::vector<std::thread> threads_;
};

}  // namespace

void run_on_cores(std::size_t count, const std::function<Delivery(std::size_t)>& task, int threads) {
  const bool one_thread = Supervision::current() != nullptr && Supervision::current()->one_thread();
  // A lone task stays on this thread, so that it may use the cores itself.
  if (is_task_thread || (count == 1 && threads == 0) || (one_thread && threads <= 1)) {
    for (std::size_t i = 0; i < count; ++i) {
      stop_if_interrupted();
      if (const Delivery delivery = task(i)) delivery();
    }
    return;
  }
  const std::size_t cores = threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  TaskThreads pool(count, task, cores);
  for (std::size_t i = 0; i < std::min(count, cores); ++i) pool.add_thread();
  for (std::size_t i = 0; i < count; ++i) pool.next_delivery()();
}

}  // namespace clustersim
