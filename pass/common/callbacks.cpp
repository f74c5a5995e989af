#include "pass/common/callbacks.h"

#include "pass/common/field_names.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include <set>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr Extent pointerAt(std::uint64_t offsetInBytes) {
  return {offsetInBytes * 8, 64};
}

using Functions = SmallVector<const Function*>;

/// Looks through choices, the parameters of wrappers such as request_irq(), and loads.
Functions functionsIn(const Value* start, function_ref<Functions(const LoadInst&)> loadedBy) {
  constexpr size_t maxValuesFollowed = 256;
  Functions functions;
  SmallSetVector<const Value*, 8> values;
  values.insert(start);
  for (size_t next = 0; next < std::min(values.size(), maxValuesFollowed); ++next) {
    const Value* value = values[next];
    if (const auto* function = dyn_cast<Function>(value)) {
      functions.push_back(function);
    } else if (const auto* load = dyn_cast<LoadInst>(value)) {
      functions.append(loadedBy(*load));
    } else if (isa<PHINode, SelectInst>(value)) {
      values.insert(cast<User>(value)->value_op_begin(), cast<User>(value)->value_op_end());
    } else if (const auto* parameter = dyn_cast<Argument>(value)) {
      for (const User* user : parameter->getParent()->users()) {
        const auto* call = dyn_cast<CallBase>(user);
        if (call != nullptr && call->getCalledFunction() == parameter->getParent())
          values.insert(call->getArgOperand(parameter->getArgNo()));
      }
    }
  }
  return functions;
}

class CallbackFinder {
public:
  CallbackFinder(Module& module, Notebook& notebook)
      : module_(module), layout_(module.getDataLayout()), notebook_(notebook) {}

  void bind(const Function& function, const std::string& callback) {
    // Nothing says whose a function is that this file only takes the address of.
    const bool mayBeOurs =
        !notebook_.files.belongsToKernel(function) ||
        (function.isDeclaration() && (notebook_.isForScan || function.getSubprogram() == nullptr));
    if (mayBeOurs && seen_.emplace(&function, callback).second)
      notebook_.bindings.push_back(
          {module_.getFunction(function.getName()), callback, knowledge::findCallback(callback)});
  }

  void searchInitialiser(const GlobalVariable& global, const Constant& part, std::uint64_t offset) {
    if (const auto* function = dyn_cast<Function>(&part)) {
      bindToField(*function, fieldOfGlobal(notebook_.types, global, pointerAt(offset)));
      noteHolder(*function, fieldOfGlobal(notebook_.types, global, {}));
      return;
    }
    if (!isa<ConstantAggregate>(part))
      return;
    auto* record = dyn_cast<StructType>(part.getType());
    for (const Use& element : part.operands()) {
      const unsigned index = element.getOperandNo();
      const std::uint64_t inner = record != nullptr
                                      ? layout_.getStructLayout(record)->getElementOffset(index)
                                      : layout_.getTypeAllocSize(element->getType()) * index;
      searchInitialiser(global, *cast<Constant>(element), offset + inner);
    }
  }

  void searchStore(const StoreInst& store) {
    if (!store.getValueOperand()->getType()->isPointerTy())
      return;
    for (const Function* function : functionsFor(store.getValueOperand())) {
      bindToField(*function,
                  fieldBehind(notebook_.types, store.getPointerOperand(), pointerAt(0), layout_));
      const SmallVector<Field> members =
          membersAround(notebook_.types, store.getPointerOperand(), layout_);
      // A work item or a timer is known by the member that it is.
      const auto* holder = find_if(members, [](const Field& member) {
        return member.kind != knowledge::TypeKind::Unshared;
      });
      if (holder != members.end() && holder != members.begin())
        noteHolder(*function, *holder);
    }
  }

  void searchCall(const CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic() ||
        !notebook_.files.belongsToKernel(*callee))
      return;
    for (const Use& argument : call.args()) {
      if (!argument->getType()->isPointerTy())
        continue;
      for (const Function* function : functionsFor(argument))
        bind(*function, (callee->getName() + "#" + Twine(argument.getOperandNo())).str());
    }
  }

  /// For a function whose address went somewhere that has no name, such as a bare array.
  void searchType(const Function& function) {
    const DISubprogram* source = function.getSubprogram();
    const auto isBound = [&](const Binding& binding) { return binding.function == &function; };
    if (source == nullptr || function.isDeclaration() || !function.hasAddressTaken() ||
        any_of(notebook_.bindings, isBound))
      return;
    const auto types = source->getType()->getTypeArray();
    const auto* pointer = types.size() == 2 && types[0] == nullptr
                              ? dyn_cast_or_null<DIDerivedType>(bareType(types[1]))
                              : nullptr;
    const DIType* target = pointer == nullptr ? nullptr : bareType(pointer->getBaseType());
    const std::string name = target == nullptr ? "" : "function(" + target->getName().str() + ")";
    if (knowledge::findCallback(name) != nullptr)
      bind(function, name);
  }

private:
  [[nodiscard]] Functions functionsFor(const Value* value) const {
    return functionsIn(value, [&](const LoadInst& load) {
      return ownTables_.empty()
                 ? Functions()
                 : ownTables_.lookup(
                       fieldBehind(notebook_.types, load.getPointerOperand(), pointerAt(0), layout_)
                           .name());
    });
  }

  void noteHolder(const Function& function, const Field& holder) {
    if (notebook_.isForScan)
      notebook_.holders.emplace(function.getName(), holder.name());
  }

  /// A driver's own table of operations is no way in from the core, until it passes an entry on.
  void bindToField(const Function& function, const Field& field) {
    if (notebook_.files.isKernelHeader(field.ownerType) || (notebook_.isForScan && !field.isVague))
      bind(function, field.name());
    else if (!field.isVague && !is_contained(ownTables_[field.name()], &function))
      ownTables_[field.name()].push_back(&function);
  }

  Module& module_;
  const DataLayout& layout_;
  Notebook& notebook_;
  StringMap<Functions> ownTables_;
  std::set<std::pair<const Function*, std::string>> seen_;
};

} // namespace

void noteBindings(Module& module, Notebook& notebook) {
  CallbackFinder finder(module, notebook);
  for (const auto& [symbol, callback] :
       {std::pair{"init_module", "module.init"}, std::pair{"cleanup_module", "module.exit"}}) {
    const GlobalValue* entry = module.getNamedValue(symbol);
    const auto* function =
        entry == nullptr ? nullptr : dyn_cast_or_null<Function>(entry->getAliaseeObject());
    if (function != nullptr && !function->isDeclaration())
      finder.bind(*function, callback);
  }
  for (const GlobalVariable& global : module.globals()) {
    if (global.hasInitializer() && !global.getName().starts_with("llvm."))
      finder.searchInitialiser(global, *global.getInitializer(), 0);
  }
  for (const Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      if (const auto* store = dyn_cast<StoreInst>(&instruction))
        finder.searchStore(*store);
      else if (const auto* call = dyn_cast<CallBase>(&instruction))
        finder.searchCall(*call);
    }
  }
  for (const Function& function : module)
    finder.searchType(function);
}

} // namespace lockgap::pass
