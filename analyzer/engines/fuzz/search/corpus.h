#pragma once

#include "analyzer/engines/fuzz/guest.h"
#include "analyzer/engines/fuzz/input/random.h"

#include <deque>
#include <unordered_map>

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
    /// By the kind of feature that it is kept for.
    double merit = 1;
    Account account;
  };

  /// Those that no program had, or only a far slower one. From now on they are known.
  Features takeNew(const Features& features, Seconds time);
  /// Edges and access classes.
  [[nodiscard]] size_t codeCount() const { return codeCount_; }
  [[nodiscard]] size_t edgeCount() const { return edgeCount_; }

  /// The index of its entry, which it may have had already.
  size_t add(Program program, Seconds time, double merit);
  /// One of those that have had the least time for their worth. It must not be empty.
  size_t choose(Random& random) const;

  [[nodiscard]] size_t size() const { return entries_.size(); }
  Entry& operator[](size_t index) { return entries_[index]; }
  const Entry& operator[](size_t index) const { return entries_[index]; }
  /// In the order in which they came.
  [[nodiscard]] std::vector<Program> programs() const;

private:
  /// With the time of the program that has each.
  std::unordered_map<Feature, Seconds> known_;
  size_t codeCount_ = 0;
  size_t edgeCount_ = 0;
  std::deque<Entry> entries_;
};

} // namespace lockgap::fuzz
