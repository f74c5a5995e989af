#include "pass/instrument/state_flags.h"

#include "pass/common/field_names.h"

#include <llvm/IR/InstIterator.h>

namespace lockgap::pass {
using namespace llvm;

void noteStateFlags(const Module& module, Notebook& notebook) {
  StringSet<> quantities;
  for (const Function& function : module) {
    if (notebook.files.belongsToKernel(function))
      continue;
    for (const Instruction& instruction : instructions(function)) {
      const auto* store = dyn_cast<StoreInst>(&instruction);
      const Traits traits = store == nullptr ? Traits() : traitsOfStore(*store);
      if (traits.empty())
        continue;
      const Field field = fieldBehind(notebook.types, store->getPointerOperand(),
                                      bitsUsedBy(*store), module.getDataLayout());
      if (traits.has(Trait::Counts) || traits.has(Trait::Updates))
        quantities.insert(field.name());
      else if (!field.isVague && field.kind == knowledge::TypeKind::Ordinary)
        notebook.stateFlags.insert(field.name());
    }
  }
  for (const auto& quantity : quantities)
    notebook.stateFlags.erase(quantity.getKey());
}

} // namespace lockgap::pass
