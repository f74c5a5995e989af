#include "pass/instrument/selection.h"

#include "pass/common/caller_names.h"
#include "pass/common/hook_calls.h"
#include "pass/common/pointer_origins.h"
#include "pass/common/private_locals.h"
#include "pass/instrument/repeats.h"
#include "pass/instrument/ring_steps.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::TypeKind;
using knowledge::Verb;
namespace {

/// The rule for a function says all that it does, so what was marked in its body would count twice.
bool isInsideKnownFunction(const Instruction& instruction, SourceFiles& files) {
  return anyFrame(instruction, [&](const DILocation& frame) {
    const DISubprogram* function = frame.getScope()->getSubprogram();
    const knowledge::CallRule* rule =
        files.isKernelHeader(function) ? knowledge::findCall(function->getName()) : nullptr;
    return rule != nullptr && !rule->keepsBody;
  });
}

/// Where bit operations are made of atomic ones, those would order a whole word. The rules order a
/// bit.
bool ordersInBitOperation(const Marker& marker) {
  return (marker.is(Verb::Release) || marker.is(Verb::Acquire)) &&
         anyFrame(*marker.call, [](const DILocation& frame) {
           return frame.getScope()->getSubprogram()->getName().starts_with("arch_test_and_");
         });
}

/// Whether only assembly uses it, as readl() does. Then it leads to a device, and to no object.
bool onlyReachesAssembly(const Value& pointer, const InstructionSet& fetches) {
  return all_of(pointer.users(), [&](const User* user) {
    if (const auto* call = dyn_cast<CallBase>(user))
      return call->isInlineAsm() || fetches.contains(call);
    return isa<GetElementPtrInst>(user) && onlyReachesAssembly(*user, fetches);
  });
}

void eraseFetchesOfRegisters(std::vector<Marker>& markers) {
  InstructionSet fetches;
  for (const Marker& marker : markers) {
    if (marker.fetches() && isa<Constant>(marker.condition()))
      fetches.insert(marker.call);
  }
  eraseIf(markers, [&](const Marker& marker) {
    return fetches.contains(marker.call) && onlyReachesAssembly(*marker.object(), fetches);
  });
}

bool cannotRace(const Marker& marker, const Buffers& buffers) {
  const TypeKind kind = marker.note.field.kind;
  return marker.note.kind == Note::Kind::Access &&
         (kind == TypeKind::Unshared || kind == TypeKind::Lock || isNeverShared(marker.object()) ||
          buffers.contain(marker.object()));
}

/// Whether instrumented code may run before it returns, and so need this call in its path.
bool mayCallBack(const CallBase& call) {
  if (call.isInlineAsm() || isa<IntrinsicInst>(call) || Notebook::isMarker(call))
    return false;
  const Function* callee = call.getCalledFunction();
  const knowledge::CallRule* rule =
      callee == nullptr ? nullptr : knowledge::findCall(callee->getName());
  return rule == nullptr || !callee->isDeclaration() ||
         none_of(rule->effects, [](const knowledge::Effect& effect) {
           return effect.verb == Verb::Lock || effect.verb == Verb::Unlock;
         });
}

} // namespace

Selection selectHooks(Function& function, Notebook& notebook) {
  Selection selection;
  std::vector<Marker>& markers = selection.markers;
  markers = notebook.markersOf(function);

  const CallerNames names(markers);
  for (Marker& marker : markers)
    names.sharpen(marker);
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction); call != nullptr && mayCallBack(*call))
      selection.calls.push_back(names.withArgumentNames(*call));
  }

  selection.sharedLocals = sharedLocals(function, markers);
  // While the markers of atomic operations still show those to be accesses.
  eraseFetchesOfRegisters(markers);
  const InstructionSet userAccess = userAccessRegions(function);
  const Buffers buffers(markers);
  eraseIf(markers, [&](const Marker& marker) {
    return marker.note.kind == Note::Kind::Name || marker.note.kind == Note::Kind::Buffer ||
           cannotRace(marker, buffers) || isPrivateLocal(marker, selection.sharedLocals) ||
           userAccess.contains(marker.call) || ordersInBitOperation(marker) ||
           isInsideKnownFunction(*marker.call, notebook.files);
  });

  const Publications publications(function, markers);
  for (Marker& marker : markers) {
    if (marker.note.kind != Note::Kind::Access)
      continue;
    marker.note.flags |= (isOnStack(marker.object()) ? LOCKGAP_SITE_LOCAL : 0) |
                         (publications.follows(marker) ? LOCKGAP_SITE_PUBLISHED : 0);
    if (isPerCpu(marker.object()))
      marker.note.traits.add(Trait::PerCpu);
  }
  markRingSteps(function, markers);
  eraseRepeats(function, markers, notebook.files);
  return selection;
}

} // namespace lockgap::pass
