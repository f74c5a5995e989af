#pragma once

#include "pass/summarize/alias_graph.h"

#include <array>
#include <optional>
#include <set>

namespace lockgap::pass {

using BlockNumbers = llvm::DenseMap<const llvm::BasicBlock*, summary::Index>;

/// Writes down the integers and pointers that are asked for, equal ones once.
class Values {
public:
  Values(summary::Function& function, AliasGraph& aliases, const BlockNumbers& blocks);

  /// From here on, two loads of a field that `source` never stores to have one value. That is what
  /// pairs `if (dev->shared) lock()` with `if (dev->shared) unlock()`.
  void trustRepeatedLoads(const llvm::Function& source);

  /// 0 if it is neither an integer nor a pointer.
  summary::Index of(const llvm::Value* value, unsigned depth = 0);
  /// 0 unless it has been asked for.
  [[nodiscard]] summary::Index known(const llvm::Value* value) const {
    return known_.lookup(value);
  }
  /// On which the block's terminator goes to its successor of that number.
  summary::Index conditionOf(const llvm::Instruction& terminator, unsigned successor);
  /// Those asked for so far. Asking for what they are set to may add more.
  [[nodiscard]] const std::vector<const llvm::PHINode*>& phis() const { return phis_; }

private:
  using Kind = summary::Value::Kind;

  summary::Index add(summary::Value value);
  summary::Index constant(std::uint64_t number, unsigned bits);
  summary::Index combine(Kind kind, unsigned bits, summary::Index a, summary::Index b = 0,
                         summary::Index c = 0);
  summary::Index negation(summary::Index truth);
  summary::Index compare(const llvm::ICmpInst& comparison, unsigned depth);
  summary::Index compute(const llvm::Instruction& instruction, unsigned bits, unsigned depth);
  summary::Index leaf(const llvm::Value& value, unsigned bits);

  std::vector<summary::Value>& values_;
  AliasGraph& aliases_;
  const BlockNumbers& blocks_;
  llvm::DenseMap<const llvm::Value*, summary::Index> known_;
  std::map<std::array<std::uint64_t, 6>, summary::Index> computed_;
  std::map<std::pair<AliasGraph::Location, unsigned>, summary::Index> loaded_;
  std::optional<std::set<AliasGraph::Location>> stored_;
  std::vector<const llvm::PHINode*> phis_;
};

} // namespace lockgap::pass
