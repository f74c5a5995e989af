#pragma once

#include "analyzer/engines/fuzz/guest.h"

namespace lockgap::fuzz {

/// Guests, one after the other: the next starts when one has failed, or has been dropped.
class Relay {
public:
  Relay(StartGuest start, Purpose purpose) : start_(std::move(start)), purpose_(purpose) {}

  /// Null once several in a row have failed before their agent came up.
  Guest* guest();
  /// The same, but null in place of a new one.
  [[nodiscard]] Guest* current() const { return guest_.get(); }
  Outcome run(const Trial& trial);
  /// Runs each program in turn, and then the trial. The outcome is the last one's, with the crashes
  /// and the time of all. It stops when a guest fails.
  Outcome runAfter(const std::vector<Program>& programs, const Trial& trial);

  /// The next program would be the first of its guest.
  [[nodiscard]] bool isFresh() const { return isFresh_ || !guest_; }
  /// Makes sure that the next program is the first of its guest.
  void freshen();
  /// Returns what each guest left behind.
  std::vector<Boot> finish(bool unloads);

  [[nodiscard]] const std::vector<Boot>& ended() const { return ended_; }
  [[nodiscard]] bool hasGivenUp() const { return failedStarts_ == mostFailedStarts; }

private:
  static constexpr int mostFailedStarts = 2;

  void startOne();
  void end(bool unloads);

  StartGuest start_;
  Purpose purpose_;
  std::unique_ptr<Guest> guest_;
  bool isFresh_ = true;
  int failedStarts_ = 0;
  std::vector<Boot> ended_;
};

} // namespace lockgap::fuzz
