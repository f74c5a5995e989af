#pragma once

#include "pass/common/notes.h"

#include <llvm/ADT/DenseSet.h>

/// Where an address comes from, and so whether another context could touch the same memory.
namespace lockgap::pass {

bool isOnStack(const llvm::Value* pointer);
/// Constants, the core's own globals, packet data, and locals whose address goes nowhere.
bool isNeverShared(const llvm::Value* pointer);
/// Computed from the number of the CPU that runs the code.
bool isPerCpu(const llvm::Value* pointer);

/// The locals whose address another context may get: stored away, queued, or passed along with a
/// function to run.
llvm::SmallVector<llvm::AllocaInst*> sharedLocals(llvm::Function& function,
                                                  const std::vector<Marker>& markers);

/// The packets and sample buffers of an optimised function.
class Buffers {
public:
  explicit Buffers(const std::vector<Marker>& markers);
  /// Whether it points into one of them, whichever way the function went.
  [[nodiscard]] bool contain(const llvm::Value* pointer) const;

private:
  llvm::DenseSet<const llvm::Value*> starts_;
};

/// Whether an access is to an object that this function allocated and has since made reachable.
class Publications {
public:
  Publications(llvm::Function& function, const std::vector<Marker>& markers);
  [[nodiscard]] bool follows(const Marker& access) const;

private:
  void addFor(const llvm::Value* object, llvm::Function& function,
              const std::vector<Marker>& markers);

  std::vector<std::pair<const llvm::Value*, const llvm::Instruction*>> points_;
};

} // namespace lockgap::pass
