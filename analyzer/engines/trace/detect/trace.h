#pragma once

#include "analyzer/engines/trace/log/log.h"
#include "analyzer/engines/trace/log/site_table.h"

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace lockgap {

struct TracedModule {
  std::string name;
  std::uint32_t firstSite = 0;
  SiteTable table;
};

struct CallPath {
  const CallPath* caller = nullptr;
  const Site* function = nullptr;
  /// Where the caller called it, if that is known.
  const Site* call = nullptr;
  /// The same for all paths through the same functions, which is how DILP compares them.
  std::uint32_t shape = 0;
  unsigned depth = 0;

  [[nodiscard]] const CallPath& root() const { return caller == nullptr ? *this : caller->root(); }
};

struct Hold {
  const Site* site = nullptr;
  bool isShared = false;
  /// The site's name for the lock, unless a caller knows a better one.
  const std::string* name = nullptr;

  [[nodiscard]] bool isCores() const { return site->frames.empty() && site->helper.empty(); }
};

/// An access site with all that the runtime tells apart about how it was reached.
struct AccessClass {
  const Site* site = nullptr;
  std::uint32_t siteId = 0;
  const CallPath* path = nullptr;
  /// The site's name for the field, unless a caller on the path knows a better one.
  const std::string* field = nullptr;
  /// Innermost first.
  std::vector<Hold> locks;
  /// What it held besides, every time. Innermost first.
  std::vector<ObservedLock> observed;
  lockgap_level level = LOCKGAP_TASK;
  bool isDeclared = false;
  bool followsReadBarrier = false;

  [[nodiscard]] bool isWrite() const { return site->kind == Site::Kind::Write; }
  [[nodiscard]] bool isVague() const { return field == &site->name && site->has(Trait::Vague); }
  /// With the inlined functions, innermost first. Never empty.
  [[nodiscard]] std::vector<Frame> frames() const;
  [[nodiscard]] const Frame& place() const;
};

struct RaceCandidate {
  const AccessClass* earlier = nullptr;
  const AccessClass* later = nullptr;
  std::uint32_t flags = 0;
};

/// A function that the core called without a lock that its rule promises.
struct BrokenPromise {
  const Site* lock = nullptr;
  const Site* function = nullptr;
};

/// A log's records, joined with the site tables. A record that refers to a lost one is left out.
class Trace {
public:
  Trace(const Log& log, std::vector<TracedModule> modules, std::string name = "the log");
  Trace(const Trace&) = delete;
  Trace(Trace&&) = delete;
  Trace& operator=(const Trace&) = delete;
  Trace& operator=(Trace&&) = delete;
  ~Trace() = default;

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<TracedModule>& modules() const { return modules_; }
  [[nodiscard]] const std::deque<CallPath>& paths() const { return paths_; }
  [[nodiscard]] const std::deque<AccessClass>& classes() const { return classes_; }
  [[nodiscard]] const std::vector<RaceCandidate>& candidates() const { return candidates_; }
  [[nodiscard]] size_t pathPairCount() const { return pathPairCount_; }

  /// If so, that a record is absent proves nothing.
  [[nodiscard]] bool hasGaps() const { return hasGaps_; }

  /// Whether each promise of a rule was held against the locks that the core really had.
  [[nodiscard]] bool checksPromises() const { return checksPromises_; }
  [[nodiscard]] const std::vector<BrokenPromise>& brokenPromises() const { return brokenPromises_; }
  /// Whether the runtime stalled candidates to settle them.
  [[nodiscard]] bool hasTrials() const { return hasTrials_; }
  /// How often `awaited` was free to come while `stalled` was held still, and came only afterwards.
  [[nodiscard]] unsigned missedChances(const AccessClass& stalled,
                                       const AccessClass& awaited) const;

  /// Whether both were on the stacks of two contexts at one time.
  [[nodiscard]] bool overlapped(const CallPath& a, const CallPath& b) const;
  [[nodiscard]] bool touchesManyAddresses(const Site& site) const;
  /// The first sites of the runs of accesses that touch more addresses than sampling came round to.
  [[nodiscard]] std::vector<const Site*> thinlySampledSites() const;
  /// Some of the functions in which that counter of the runtime's went up.
  [[nodiscard]] std::vector<const Site*> functionsAtLimit(const std::string& counter) const;
  /// The callbacks that a function was registered as.
  [[nodiscard]] const std::vector<const Site*>& callbacksOf(const Site& function) const;

private:
  using Keys = std::unordered_map<std::uint32_t, std::uint64_t>;

  [[nodiscard]] const Site* site(std::uint32_t id) const;
  [[nodiscard]] const Site* site(std::uint32_t id, Site::Kind kind) const;
  const CallPath* resolvePath(std::uint32_t id, unsigned depth = 0);
  [[nodiscard]] bool resolveLocks(std::uint32_t id, std::vector<Hold>& locks) const;
  void addClass(const lockgap_record& record);
  void addRelation(const lockgap_record& record);
  void addObservations(const Log& log);
  void addOverlap(const CallPath* a, const CallPath* b);

  std::vector<TracedModule> modules_;
  bool hasGaps_;
  bool checksPromises_;
  bool hasTrials_;
  std::string name_;
  Keys pathKeys_;
  Keys locksetKeys_;
  std::deque<CallPath> paths_;
  std::unordered_map<std::uint32_t, const CallPath*> pathsById_;
  std::map<std::pair<std::uint32_t, const Site*>, std::uint32_t> shapes_;
  std::deque<AccessClass> classes_;
  std::unordered_map<std::uint32_t, AccessClass*> classesById_;
  std::vector<RaceCandidate> candidates_;
  std::unordered_set<std::uint64_t> overlaps_;
  size_t pathPairCount_ = 0;
  std::map<std::pair<const AccessClass*, const AccessClass*>, unsigned> missedChances_;
  std::vector<BrokenPromise> brokenPromises_;
  std::unordered_set<const Site*> spreadSites_;
  /// Whether the window of each site that had a narrow one has been over all addresses.
  std::map<const Site*, bool> hasSweptAll_;
  std::map<std::uint32_t, std::set<const Site*>> functionsAtLimits_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> bindings_;
  std::unordered_map<const Site*, std::vector<const Site*>> callbacks_;
};

} // namespace lockgap
