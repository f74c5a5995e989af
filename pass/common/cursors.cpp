#include "pass/common/cursors.h"

#include "pass/common/field_names.h"

#include <llvm/ADT/SetVector.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// Looks through arithmetic, choices, the pointers that were followed, and this file's own calls.
bool isComputedFrom(const Value& start, const Notebook& notebook, const DataLayout& layout,
                    function_ref<bool(const std::string&)> isWanted) {
  constexpr size_t mostSources = 48;
  SmallSetVector<const Value*, 16> sources;
  sources.insert(&start);
  for (size_t next = 0; next < std::min(sources.size(), mostSources); ++next) {
    const Value* value = sources[next];
    if (const auto* load = dyn_cast<LoadInst>(value)) {
      const Extent whole{0, layout.getTypeStoreSizeInBits(load->getType())};
      if (isWanted(fieldBehind(notebook.types, load->getPointerOperand(), whole, layout).name()))
        return true;
      if (load->getType()->isPointerTy())
        sources.insert(load->getPointerOperand());
    } else if (const auto* choice = dyn_cast<SelectInst>(value)) {
      sources.insert(choice->getTrueValue());
      sources.insert(choice->getFalseValue());
    } else if (isa<GetElementPtrInst, BinaryOperator, CastInst, PHINode>(value)) {
      sources.insert(cast<User>(value)->value_op_begin(), cast<User>(value)->value_op_end());
    } else if (const auto* parameter = dyn_cast<Argument>(value)) {
      for (const User* user : parameter->getParent()->users()) {
        const auto* call = dyn_cast<CallBase>(user);
        if (call != nullptr && call->getCalledFunction() == parameter->getParent())
          sources.insert(call->getArgOperand(parameter->getArgNo()));
      }
    }
  }
  return false;
}

} // namespace

bool movesCursor(const StoreInst& store, const std::string& field, const Notebook& notebook) {
  return isComputedFrom(*store.getValueOperand(), notebook, store.getDataLayout(),
                        [&](const std::string& source) { return source == field; });
}

bool comesFromCursor(const Value& pointer, const Notebook& notebook, const DataLayout& layout) {
  return isComputedFrom(pointer, notebook, layout, [&](const std::string& source) {
    return notebook.cursors.contains(source);
  });
}

} // namespace lockgap::pass
