#pragma once

#include "analyzer/base/summary/summary.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace lockgap::pass {

/// RaceMiner's alias graph for one function. Copying a pointer, or stepping into or out of a
/// struct, stays on one node. Loading follows the edge of that field, and storing replaces it.
class AliasGraph {
public:
  /// A node, and the field or element of it.
  using Location = std::tuple<summary::Index, std::int64_t, const llvm::Value*>;

  AliasGraph(summary::Function& function, const llvm::DominatorTree& dominators);

  /// Instructions come in reverse post-order. `step` is the one that a call will become.
  void update(const llvm::Instruction& instruction, summary::Index step);

  summary::Index objectOf(const llvm::Value* pointer);
  Location locationOf(const llvm::Value* pointer);
  /// The one node that these lead to, leaving out NULL and errors.
  summary::Index commonObject(llvm::ArrayRef<const llvm::Value*> pointers);
  /// The stores that put the address of `object` where another context might find it.
  [[nodiscard]] llvm::ArrayRef<const llvm::StoreInst*> escapesOf(summary::Index object) const;

private:
  struct Edge {
    summary::Index target = 0;
    /// Nothing if the field held it before the function began.
    const llvm::StoreInst* store = nullptr;
  };

  summary::Index add(summary::Object::Kind kind, summary::Index origin = 0);
  summary::Index load(const llvm::LoadInst& load);
  void store(const llvm::StoreInst& store);

  std::vector<summary::Object>& objects_;
  const llvm::DominatorTree& dominators_;
  llvm::DenseMap<const llvm::Value*, summary::Index> nodes_;
  /// By the array's node and the index.
  std::map<std::pair<summary::Index, const llvm::Value*>, summary::Index> elements_;
  std::map<Location, llvm::SmallVector<Edge, 1>> edges_;
  std::map<summary::Index, llvm::SmallVector<const llvm::StoreInst*, 1>> escapes_;
};

} // namespace lockgap::pass
