#pragma once

#include "analyzer/engines/explore/process/thread.h"

#include <span>
#include <vector>

namespace lockgap::explore {

/// Below the stack pointer, a function may keep this much without saying so.
inline constexpr Address redZone = 128;

/// What a thread's own changes to memory come to. The part of its stack that is not in use is left
/// out.
class Difference {
public:
  void reset(ThreadId thread, Address liveStack);
  /// Some of the changes that Tracking keeps. The oldest must come first.
  void add(size_t first, size_t end);
  /// Those of the thread's steps from that one on.
  void addSince(std::span<const Step> history, const Thread& thread, std::uint32_t first);

  [[nodiscard]] bool isTooLarge() const { return isTooLarge_; }
  [[nodiscard]] bool isEmpty() const;
  /// Each word that was written, with what it had at first.
  [[nodiscard]] std::span<const Tracking::Change> words() const { return words_; }

private:
  Address deadStack_ = 0;
  Address liveStack_ = 0;
  bool isTooLarge_ = false;
  std::vector<Tracking::Change> words_;
};

} // namespace lockgap::explore
