#pragma once

#include <vector>

extern "C" {
#include "runtime-kmod/tables/clock.h"
}

/// A timeline, with the memory that the module would give it and its clocks.
class Timeline {
public:
  explicit Timeline(unsigned slotCount) : slots_(slotCount) {
    timeline_.slots = slots_.data();
    timeline_.slot_count = slotCount;
  }

  lg_timeline* get() { return &timeline_; }
  [[nodiscard]] unsigned reuses() const { return reuses_; }

  char* roomForClocks(unsigned count) {
    auto& block = blocks_.emplace_back(count * lg_clock_size(&timeline_) / sizeof(u64));
    return reinterpret_cast<char*>(block.data());
  }

  lg_clock* newClock(bool isCallback) {
    auto* clock = reinterpret_cast<lg_clock*>(roomForClocks(1));
    lg_clock_init(&timeline_, clock, nextId_++, isCallback);
    return clock;
  }

  /// The epoch of an access, as the hooks get it.
  u64 access(lg_clock* thread, u64 epoch = 0) {
    reuses_ += lg_clock_claim_slot(&timeline_, thread, ++now_) ? 1 : 0;
    return lg_clock_epoch(&timeline_, thread, epoch);
  }

  [[nodiscard]] bool knows(const lg_clock* thread, u64 epoch) const {
    return lg_clock_knows(&timeline_, thread, epoch);
  }

private:
  lg_timeline timeline_{};
  std::vector<lg_slot> slots_;
  std::vector<std::vector<u64>> blocks_;
  u32 nextId_ = 1;
  u64 now_ = 0;
  unsigned reuses_ = 0;
};
