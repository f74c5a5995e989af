#pragma once

#include "analyzer/engines/fuzz/driver.h"
#include "analyzer/engines/fuzz/search/corpus.h"

#include <set>

namespace lockgap::fuzz {

/// Pairs of accesses to one field that have each run, and are worth bringing together. Each is then
/// a program made of the two entries of the corpus that reach them.
class Aims {
public:
  /// `suspects` are the findings of `scan`.
  Aims(const Driver& driver, const std::vector<Finding>& suspects, const Corpus& corpus);

  [[nodiscard]] const std::set<SitePair>& suspected() const { return suspected_; }

  /// Takes in one run of an entry of the corpus. What ran only once may have been work in the
  /// background, so an entry that reaches a site again takes it over.
  void noteEntry(size_t entry, const Outcome& outcome);
  /// After any program.
  void noteOutcome(const Program& program, const Outcome& outcome);

  [[nodiscard]] bool empty() const { return open_.empty(); }
  /// The most promising for its time. There must be one.
  Trial next();

  /// Programs in which one of these pairs may race, the likeliest first.
  [[nodiscard]] std::vector<Program> leadsTo(const std::set<SitePair>& pairs) const;

private:
  /// How the two entries are joined.
  enum class Order : std::uint8_t { Parallel, Sequence };
  using Key = std::tuple<size_t, size_t, Order>;

  struct Aim {
    /// With the worth of each.
    std::map<SitePair, double> pairs;
    double worth = 0;
  };

  struct Reach {
    size_t entry = 0;
    /// The name of the innermost lock, or none.
    std::string lock;
    bool isRepeated = false;
  };

  void addAimsOf(std::uint32_t site, const Reach& reach);
  [[nodiscard]] bool isBetter(const Reach& reach, const Reach& known) const;
  void add(Key key, SitePair sites, double worth);
  [[nodiscard]] std::vector<Program> programsReaching(std::uint32_t site) const;
  [[nodiscard]] std::vector<Program> otherWaysTo(std::uint32_t site) const;
  [[nodiscard]] bool isTolerated(SitePair sites) const;
  [[nodiscard]] double promiseOf(const Key& key, const Aim& aim) const;

  const Driver& driver_;
  const Corpus& corpus_;
  std::set<SitePair> suspected_;
  /// One for each lock that a site has run under.
  std::map<std::uint32_t, std::vector<Reach>> reaches_;
  std::map<std::string, std::vector<std::uint32_t>> reachedOfField_;
  /// For each site, the entries that have reached it, and whether they did so again.
  std::map<std::uint32_t, std::map<size_t, bool>> entriesAt_;
  std::map<Key, Aim> open_;
  std::set<Key> tried_;
  std::map<std::pair<SitePair, Order>, unsigned> tries_;
  /// The first program in which a pair was a candidate, and the smallest.
  struct Shown {
    Program first;
    Program smallest;
    double size = 0;
  };
  std::map<SitePair, Shown> candidates_;
};

} // namespace lockgap::fuzz
