#include "pass/instrument/field_roles.h"

#include "pass/common/cursors.h"
#include "pass/common/field_names.h"

#include <llvm/IR/InstIterator.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// Whether the store's function has a load of the same field before it, which passes the test.
bool isLoadedBefore(const StoreInst& store, const Field& field, const Notebook& notebook,
                    function_ref<bool(const LoadInst&)> test) {
  const Function& function = *store.getFunction();
  for (const Instruction& instruction : instructions(function)) {
    if (&instruction == &store)
      break;
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (load != nullptr && load->getType() == store.getValueOperand()->getType() && test(*load) &&
        fieldBehind(notebook.types, load->getPointerOperand(), bitsUsedBy(*load),
                    function.getDataLayout())
                .name() == field.name())
      return true;
  }
  return false;
}

/// Whether the store sets a field that its function has tested on the way there.
bool setsAfterTest(const StoreInst& store, const Field& field, const Notebook& notebook) {
  const auto* value = dyn_cast<ConstantInt>(store.getValueOperand());
  return value != nullptr && !value->isZero() &&
         isLoadedBefore(store, field, notebook, [](const LoadInst&) { return true; });
}

/// Whether the store raises a count that its function has tested for zero on the way there.
bool addsUser(const StoreInst& store, const Field& field, const Notebook& notebook) {
  return raisesCountByOne(store) && isLoadedBefore(store, field, notebook, isComparedWithZero);
}

/// The cursor that the value is, perhaps moved on by a constant and wrapped round.
std::string cursorBehind(const Value* value, const Notebook& notebook) {
  while (isa<CastInst>(value) ||
         (isa<BinaryOperator>(value) && isa<Constant>(cast<User>(value)->getOperand(1))))
    value = cast<User>(value)->getOperand(0);
  const auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr || !load->getType()->isIntegerTy())
    return {};
  const DataLayout& layout = load->getDataLayout();
  const Field field = fieldBehind(notebook.types, load->getPointerOperand(),
                                  {0, layout.getTypeStoreSizeInBits(load->getType())}, layout);
  return !field.isVague && notebook.cursors.contains(field.name()) ? field.name() : "";
}

/// Two indices that are compared for equality say whose a ring's entries are, as a flag would.
void noteRingIndices(const Function& function, Notebook& notebook) {
  for (const Instruction& instruction : instructions(function)) {
    const auto* comparison = dyn_cast<ICmpInst>(&instruction);
    if (comparison == nullptr || !comparison->isEquality())
      continue;
    const std::string head = cursorBehind(comparison->getOperand(0), notebook);
    const std::string tail = head.empty() ? "" : cursorBehind(comparison->getOperand(1), notebook);
    if (!tail.empty() && head != tail) {
      notebook.stateFlags.insert(head);
      notebook.stateFlags.insert(tail);
    }
  }
}

} // namespace

void noteFieldRoles(const Module& module, Notebook& notebook) {
  StringSet<> quantities;
  StringSet<> raised;
  for (const Function& function : module) {
    if (notebook.files.belongsToKernel(function))
      continue;
    for (const Instruction& instruction : instructions(function)) {
      const auto* store = dyn_cast<StoreInst>(&instruction);
      if (store == nullptr)
        continue;
      const Traits traits = traitsOfStore(*store);
      const Field field = fieldBehind(notebook.types, store->getPointerOperand(),
                                      bitsUsedBy(*store), module.getDataLayout());
      if (lowersCount(*store) && !field.isVague && !field.isBitField)
        notebook.counts.insert(field.name());
      if (!field.isVague && !field.isBitField && addsUser(*store, field, notebook))
        raised.insert(field.name());
      if (!traits.has(Trait::SetsBits) && movesCursor(*store, field.name(), notebook))
        notebook.cursors.insert(field.name());
      if (traits.empty())
        continue;
      if (traits.has(Trait::Counts) || traits.has(Trait::Updates)) {
        quantities.insert(field.name());
      } else if (!field.isVague && field.kind == knowledge::TypeKind::Ordinary) {
        notebook.stateFlags.insert(field.name());
        if (setsAfterTest(*store, field, notebook))
          notebook.busyFlags.insert(field.name());
      }
    }
  }
  for (const auto& quantity : quantities) {
    notebook.stateFlags.erase(quantity.getKey());
    notebook.busyFlags.erase(quantity.getKey());
  }
  for (const auto& count : raised) {
    if (notebook.counts.contains(count.getKey()))
      notebook.userCounts.insert(count.getKey());
  }
  for (const Function& function : module) {
    if (!notebook.files.belongsToKernel(function))
      noteRingIndices(function, notebook);
  }
}

} // namespace lockgap::pass
