#include "analyzer/engines/explore/process/difference.h"

#include <algorithm>

namespace lockgap::explore {

void Difference::reset(ThreadId thread, Address liveStack) {
  deadStack_ = layout::stackOf(thread);
  // A coroutine has a stack of the program's own making.
  liveStack_ = liveStack - deadStack_ < stackSize ? liveStack : deadStack_;
  isTooLarge_ = false;
  words_.clear();
}

void Difference::add(size_t first, size_t end) {
  constexpr size_t mostChanges = 4096;
  constexpr size_t mostWords = 512;
  isTooLarge_ |= end - first > mostChanges;
  for (size_t index = first; index < end && !isTooLarge_; ++index) {
    const Tracking::Change& change = tracking.changes[index];
    const auto address = reinterpret_cast<Address>(change.word);
    const bool isPrograms = address < layout::end && address - layout::words >= layout::wordsSize;
    if (isPrograms && (address < deadStack_ || address >= liveStack_) &&
        std::ranges::find(words_, change.word, &Tracking::Change::word) == words_.end())
      words_.push_back(change);
    isTooLarge_ = words_.size() > mostWords;
  }
}

void Difference::addSince(std::span<const Step> history, const Thread& thread,
                          std::uint32_t first) {
  std::vector<const Step*> steps = stepsBack(history, thread.latestStep, first);
  std::ranges::reverse(steps);
  for (const Step* step : steps)
    add(step->firstChange, step == &history.back() ? tracking.changeCount : step->endOfChanges);
}

bool Difference::isEmpty() const {
  return !isTooLarge_ && std::ranges::all_of(words_, [](const Tracking::Change& change) {
    return *change.word == change.old;
  });
}

} // namespace lockgap::explore
