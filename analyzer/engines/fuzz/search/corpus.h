#pragma once

#include "analyzer/engines/fuzz/guest.h"
#include "analyzer/engines/fuzz/input/random.h"

#include <deque>
#include <unordered_set>

namespace lockgap::fuzz {

/// An edge, an access class or a pair of sites, as one number.
using Feature = std::uint64_t;
/// Sorted, so the edges come first.
using Features = std::vector<Feature>;

Features featuresOf(const Outcome& outcome);
bool isEdge(Feature feature);
bool isPair(Feature feature);

/// The programs that have shown something new.
class Corpus {
public:
  struct Entry {
    Program program;
    /// Of one run.
    Seconds time{0};
    Account account;
  };

  /// Those that no program had. From now on they are known.
  Features takeNew(const Features& features);
  [[nodiscard]] size_t edgeCount() const { return edgeCount_; }

  size_t add(Program program, Seconds time, double worth);
  /// One of those that have had the least time for their worth. It must not be empty.
  size_t choose(Random& random) const;

  [[nodiscard]] size_t size() const { return entries_.size(); }
  Entry& operator[](size_t index) { return entries_[index]; }
  const Entry& operator[](size_t index) const { return entries_[index]; }
  /// In the order in which they came.
  [[nodiscard]] std::vector<Program> programs() const;

private:
  std::unordered_set<Feature> known_;
  size_t edgeCount_ = 0;
  std::deque<Entry> entries_;
};

} // namespace lockgap::fuzz
