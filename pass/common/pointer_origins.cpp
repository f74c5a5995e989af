#include "pass/common/pointer_origins.h"

#include "pass/common/assembly.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

const Value* originOf(const Value* pointer) {
  return getUnderlyingObject(pointer, 0);
}

bool addressGoesNowhere(const Value& address) {
  return all_of(address.uses(), [](const Use& use) {
    const User* user = use.getUser();
    if (isa<GetElementPtrInst>(user))
      return addressGoesNowhere(*user);
    return isa<LoadInst, IntrinsicInst>(user) ||
           (isa<StoreInst>(user) && use.getOperandNo() == 1) ||
           Notebook::isMarker(*cast<Instruction>(user));
  });
}

bool passesFunction(const CallBase& call) {
  return any_of(call.args(), [](const Use& argument) { return isa<Function>(argument); });
}

/// Whether some path leads from `from` to `to` without allocating `object` anew. Dominance would be
/// too strict: list_add() checks its list first, and guard() its lock.
bool leadsTo(const Instruction& from, const Instruction& to, const Value& object) {
  if (from.getParent() == to.getParent())
    return from.comesBefore(&to);
  // isPotentiallyReachable() answers yes past its search limit, which would mean a false report.
  df_iterator_default_set<const BasicBlock*> seen;
  if (const auto* call = dyn_cast<Instruction>(&object);
      call && call->getParent() != from.getParent())
    seen.insert(call->getParent());
  return is_contained(depth_first_ext(from.getParent(), seen), to.getParent());
}

/// Whether it is a store-release in assembly of a pointer to `object`, to somewhere else.
bool releasesPointerTo(const Instruction& instruction, const Value* object) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const std::optional<AssemblyAccess> access =
      call != nullptr && call->isInlineAsm() ? accessOfAssembly(*call) : std::nullopt;
  const auto* word = access ? dyn_cast_or_null<PtrToIntOperator>(access->stored) : nullptr;
  return word != nullptr && originOf(word->getPointerOperand()) == object &&
         originOf(access->pointer) != object;
}

} // namespace

bool isOnStack(const Value* pointer) {
  return isa<AllocaInst>(originOf(pointer));
}

bool isNeverShared(const Value* pointer) {
  if (!pointer->getType()->isPointerTy() || pointer->getType()->getPointerAddressSpace() != 0)
    return true;
  const Value* origin = originOf(pointer);
  if (const auto* global = dyn_cast<GlobalVariable>(origin))
    return global->isConstant() ||
           (global->isDeclaration() &&
            knowledge::matchesAny(knowledge::table().kernelGlobals, global->getName()));
  if (const auto* load = dyn_cast<LoadInst>(origin))
    return load->hasMetadata(unsharedBufferMetadata);
  return isa<Function, ConstantPointerNull, UndefValue>(origin) ||
         (isa<AllocaInst>(origin) && addressGoesNowhere(*origin));
}

bool isPerCpu(const Value* pointer) {
  constexpr size_t maxValuesFollowed = 32;
  SmallSetVector<const Value*, 16> sources;
  sources.insert(pointer);
  for (size_t next = 0; next < std::min(sources.size(), maxValuesFollowed); ++next) {
    const Value* value = sources[next];
    if (isa<GlobalVariable>(value) &&
        knowledge::matchesAny(knowledge::table().perCpuAnchors, value->getName()))
      return true;
    if (const auto* load = dyn_cast<LoadInst>(value);
        load != nullptr && load->hasMetadata(cpuNumberMetadata))
      return true;
    const auto* call = dyn_cast<CallBase>(value);
    if (call != nullptr && readsCpuOffset(*call))
      return true;
    if (const auto* user = dyn_cast<User>(value);
        user != nullptr && !isa<GlobalValue>(user) && (call == nullptr || call->isInlineAsm()))
      sources.insert(user->value_op_begin(), user->value_op_end());
  }
  return false;
}

SmallVector<AllocaInst*> sharedLocals(Function& function, const std::vector<Marker>& markers) {
  SmallSetVector<AllocaInst*, 4> shared;
  const auto share = [&](Value* pointer) {
    if (auto* local = dyn_cast<AllocaInst>(getUnderlyingObject(pointer, 0)))
      shared.insert(local);
  };
  for (const Marker& marker : markers) {
    if (marker.posts() || marker.is(knowledge::Verb::Release))
      share(marker.object());
  }
  for (Instruction& instruction : instructions(function)) {
    if (auto* store = dyn_cast<StoreInst>(&instruction);
        store != nullptr && !isOnStack(store->getPointerOperand()))
      share(store->getValueOperand());
    if (auto* call = dyn_cast<CallBase>(&instruction); call != nullptr && passesFunction(*call))
      for_each(call->args(), share);
  }
  return {shared.begin(), shared.end()};
}

Buffers::Buffers(const std::vector<Marker>& markers) {
  for (const Marker& marker : markers) {
    if (marker.note.kind == Note::Kind::Buffer)
      starts_.insert(marker.object());
  }
}

bool Buffers::contain(const Value* pointer) const {
  SmallSetVector<const Value*, 8> sources;
  sources.insert(pointer);
  for (size_t next = 0; next < sources.size(); ++next) {
    const Value* value = sources[next];
    if (starts_.contains(value) || isa<ConstantPointerNull>(value))
      continue;
    if (const auto* offset = dyn_cast<GEPOperator>(value)) {
      sources.insert(offset->getPointerOperand());
    } else if (const auto* merge = dyn_cast<PHINode>(value)) {
      sources.insert(merge->value_op_begin(), merge->value_op_end());
    } else if (const auto* choice = dyn_cast<SelectInst>(value)) {
      sources.insert(choice->getTrueValue());
      sources.insert(choice->getFalseValue());
    } else {
      return false;
    }
  }
  return true;
}

Publications::Publications(Function& function, const std::vector<Marker>& markers) {
  for (const Marker& marker : markers) {
    if (marker.is(knowledge::Verb::Allocate))
      addFor(originOf(marker.object()), function, markers);
  }
}

/// A plain store of the pointer publishes nothing yet: that takes an unlock or a release as well.
void Publications::addFor(const Value* object, Function& function,
                          const std::vector<Marker>& markers) {
  for (const Instruction& instruction : instructions(function)) {
    if (releasesPointerTo(instruction, object))
      points_.emplace_back(object, &instruction);
    const auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || originOf(store->getValueOperand()) != object ||
        originOf(store->getPointerOperand()) == object || isOnStack(store->getPointerOperand()))
      continue;
    if (store->isVolatile())
      points_.emplace_back(object, store);
    for (const Marker& marker : markers) {
      if (marker.is(knowledge::Verb::Unlock) && leadsTo(*store, *marker.call, *object))
        points_.emplace_back(object, marker.call);
    }
  }
  for (const Marker& marker : markers) {
    // Queueing its work item or timer. A release such as atomic_set() is just more set-up.
    if (marker.posts() && originOf(marker.object()) == object)
      points_.emplace_back(object, marker.call);
  }
}

bool Publications::follows(const Marker& access) const {
  const Value* object = originOf(access.object());
  return any_of(points_, [&](const auto& point) {
    return point.first == object && leadsTo(*point.second, *access.call, *object);
  });
}

} // namespace lockgap::pass
