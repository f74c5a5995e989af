#pragma once

#include "analyzer/engines/scan/flow/locksets.h"
#include "analyzer/engines/scan/flow/path_facts.h"
#include "analyzer/engines/scan/flow/phases.h"
#include "analyzer/engines/scan/program.h"

#include <unordered_set>

namespace lockgap::scan {

/// One way to get to a step or to a return, relative to the caller.
struct Variant {
  LocksetId locks = 0;
  PhaseId phase = 0;
  /// Into the function's preconditions.
  Index precondition = 0;

  bool operator==(const Variant&) const = default;
};

/// What a function does whoever calls it, with its callees' effects taken in.
struct Behaviour {
  /// An access, a call or a lock that can be reached.
  struct Site {
    Index step = 0;
    Index firstVariant = 0;
    std::uint8_t variantCount = 0;
    /// It has two variants, and the caller's arguments choose.
    bool isCallersChoice = false;
  };
  struct Exit : Variant {
    Known result;
  };
  /// An argument that is 0 or 1, or any constant for a callee that takes locks.
  struct Constant {
    Index argument = 0;
    std::int64_t number = 0;
  };

  /// By step.
  std::vector<Site> sites;
  std::vector<Variant> variants;
  /// What must be true of the parameters. The first is nothing.
  std::vector<PathFacts> preconditions{1};
  std::vector<Exit> exits;
  /// By argument.
  std::vector<Constant> constants;
  /// The steps that take or release a lock, themselves or in a callee, sorted.
  std::vector<std::pair<Index, Text>> lockChanges;
  /// Locks that it or a callee releases, or asserts, without having taken them.
  std::set<Text> expected;
  std::set<Text> initialised;
  /// Those that point at a field or a lock which only the caller can name.
  std::set<std::uint8_t> namelessParameters;
  bool takesLocks = false;
  /// It returns an object that nobody else can reach yet.
  bool returnsPrivate = false;
  /// Or else the position of the parameter whose object it returns, if any.
  std::uint8_t returnedParameter = summary::noParameter;

  [[nodiscard]] std::span<const Variant> variantsOf(const Site& site) const {
    return std::span(variants).subspan(site.firstVariant, site.variantCount);
  }
};

/// Who alone can reach an object.
struct Privacy {
  bool isPrivate = false;
  /// Or else the parameter that it goes with, if any.
  std::uint8_t parameter = summary::noParameter;
};

/// Summarises each function once, callees first, as RELAY does.
class Behaviours {
public:
  explicit Behaviours(const Program& program);

  [[nodiscard]] const Behaviour& of(FunctionId function) const { return behaviours_[function]; }
  [[nodiscard]] Privacy privacyOf(const Function& function, Index object) const;
  /// Whether it can call itself. Such a call is taken to leave the locks as they were.
  [[nodiscard]] bool isRecursive(FunctionId function) const {
    return recursive_.contains(function);
  }
  [[nodiscard]] size_t recursiveCount() const { return recursive_.size(); }

  [[nodiscard]] const Program& program() const { return program_; }
  Locksets locksets;
  Phases phases;

private:
  void summarise(FunctionId id);

  const Program& program_;
  std::vector<Behaviour> behaviours_;
  std::unordered_set<FunctionId> recursive_;
};

} // namespace lockgap::scan
