#pragma once

#include "analyzer/base/finding/rule.h"
#include "analyzer/base/summary/traits.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

struct Frame {
  std::string function;
  std::string file;
  unsigned line = 0;

  auto operator<=>(const Frame&) const = default;
};

struct HeldLock {
  std::string name;
  bool isShared = false;
  /// Nothing for a lock that the core holds around a callback.
  std::optional<Frame> takenAt;
  /// For such a lock in a run: whether it was seen to be held, or its rule was believed.
  std::optional<bool> isChecked;
};

/// A lock that the core was seen to hold, though no rule promises it.
struct ObservedLock {
  /// Empty unless it is a global.
  std::string name;
  /// The function that took it.
  std::string takenIn;
  bool isShared = false;

  auto operator<=>(const ObservedLock&) const = default;
};

/// Some lines around an access, within its function.
struct Excerpt {
  unsigned firstLine = 0;
  std::vector<std::string> lines;
};

struct Access {
  bool isWrite = false;
  /// task, softirq, hardirq or nmi.
  std::string context;
  /// The access first, then its callers. Never empty.
  std::vector<Frame> callPath;
  /// Innermost first.
  std::vector<HeldLock> locks;
  /// Those that it was under every time, innermost first.
  std::vector<ObservedLock> observedLocks;
  /// The kernel's helper that made the access for the driver, such as list_add.
  std::string helper;
  /// What the outermost function is to the core, such as `net_device_ops.ndo_open`.
  std::string entryPoint;
  std::string sourceLine;
  /// From 1, or 0 if the engine does not know it.
  unsigned column = 0;
  Excerpt excerpt;
  /// As this side names it: a memset() names more than the field that the other side touches.
  std::string field;
  /// What it does with the value. Saved reports do not keep them.
  Traits traits;

  [[nodiscard]] const Frame& place() const { return callPath.front(); }
  [[nodiscard]] bool holds(const std::string& lock) const;
  /// Takes the source line and the excerpt from the lines of its file.
  void quote(const std::vector<std::string>& lines);
};

/// Weakest first.
enum class Evidence : std::uint8_t { Static, Predicted, Overlapped, Witnessed };

/// Most harmful first.
enum class Harm : std::uint8_t {
  UseAfterFree,
  NullDereference,
  /// A pointer may be seen before what it points to is set up.
  UninitializedUse,
  InfiniteLoop,
  UnprotectedWrite,
  Inconsistency,
};

/// Worst first.
enum class Severity : std::uint8_t { Harmful, Unclear, Benign };

/// Why only --all shows a finding. From Refuted on, it is probably no race.
enum class Hidden : std::uint8_t {
  No,
  Declared,
  Statistics,
  NoLock,
  WeakRule,
  Refuted,
  UnknownCallback,
  IncidentalLock,
  SameLockName,
  Ring,
  PerCpu,
  BitField,
  MovingNode,
  UnprovenFree,
  HandOver,
  SameLock,
  IndirectCall,
  OtherInstance,
  OwnedObject,
  StateFlag,
  SetUp,
  Teardown,
  Suspended,
  StablePointer,
};
inline constexpr Hidden lastHidden = Hidden::StablePointer;

/// What stalling the two accesses came to.
enum class Proof : std::uint8_t { NotTried, TooFewChances, Refuted, Witnessed };

/// The lock that a field is most often under.
struct Guard {
  std::string lock;
  unsigned lockedSites = 0;
  unsigned sites = 0;
};

struct Finding {
  std::string variable;
  Evidence evidence = Evidence::Predicted;
  /// The first is the offender: the side that lacks the lock.
  std::array<Access, 2> accesses;
  /// The lock that the other side holds and the offender does not.
  std::string missingLock;
  /// What is wrong, where that is subtler than a missing lock.
  std::string explanation;
  std::vector<Harm> harm;
  Severity severity = Severity::Unclear;
  /// A clause that says what the code does with the value.
  std::string severityReason;
  /// One sentence, or nothing if no fix is known to be safe.
  std::string advice;
  /// Without advice: what stands in the way of the obvious fix.
  std::string obstacle;
  /// The access that the advice changes.
  unsigned fixSide = 0;
  /// The advice is for all uses of the field, and not for one function.
  bool isFixedByField = false;
  /// The advice declares the race, and takes no lock.
  bool isFixedByMarking = false;
  /// The same for all findings that one fix would end.
  std::string cause;
  std::optional<Guard> guard;
  /// The rule that it breaks, if one was mined from the source.
  std::optional<Rule> rule;
  Hidden hidden = Hidden::No;
  Proof proof = Proof::NotTried;
  /// For a static finding of `check`: whether the offending function ran.
  std::optional<bool> codeRan;
  /// The offender held the missing lock in an old revision, or when a baseline was written.
  bool hasLostLock = false;
  /// From `fuzz`: the file for `run --replay`, and whether that was seen to work.
  std::string reproducer;
  bool isReproducerConfirmed = false;

  /// Made of the field and the two functions, so it outlasts line shifts and kernel versions.
  /// For a violation of a rule only the offender counts: the other side is just an example.
  [[nodiscard]] std::string id() const;
  /// Whether this finding shows what `weaker` does, whichever engines made them.
  [[nodiscard]] bool includes(const Finding& weaker) const;
};

std::string_view nameOf(Evidence evidence);
std::string_view nameOf(Harm harm);
std::string_view nameOf(Severity severity);
std::string_view nameOf(Hidden hidden);
std::string_view nameOf(Proof proof);

/// The most harmful first, and the hidden last.
void sortByHarm(std::vector<Finding>& findings);

} // namespace lockgap
