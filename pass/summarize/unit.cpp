#include "pass/summarize/unit.h"

#include "pass/common/callbacks.h"
#include "pass/common/field_names.h"
#include "pass/common/marking.h"
#include "pass/summarize/inlining.h"
#include "pass/summarize/lock_names.h"
#include "pass/summarize/spans.h"
#include "pass/summarize/steps.h"

namespace lockgap::pass {
using namespace llvm;
namespace {

/// A built-in driver's initcall is in assembly, but its section gives it away.
void writeBindings(const Module& module, const Notebook& notebook, Texts& texts,
                   summary::Unit& unit) {
  for (const Binding& binding : notebook.bindings)
    unit.bindings.push_back(
        {texts.ofName(binding.callback), texts.of(binding.function->getName())});
  for (const auto& [function, holder] : notebook.holders)
    unit.declarations.holders.push_back({texts.of(function), texts.ofName(holder)});
  for (const Function& function : module) {
    if (!function.isDeclaration() && function.getSection() == ".init.text")
      unit.bindings.push_back({texts.of("module.init"), texts.of(function.getName())});
    if (!function.isDeclaration() && function.getSection() == ".exit.text")
      unit.bindings.push_back({texts.of("module.exit"), texts.of(function.getName())});
  }
}

/// For each member of the struct, which lies at that offset of the global.
void writeAliases(const GlobalVariable& global, StructType& type, std::uint64_t offset,
                  const Notebook& notebook, Texts& texts, summary::Unit& unit) {
  const StructLayout& layout = *global.getParent()->getDataLayout().getStructLayout(&type);
  for (unsigned index = 0; index < type.getNumElements(); ++index) {
    const std::uint64_t at = offset + layout.getElementOffset(index);
    if (auto* inner = dyn_cast<StructType>(type.getElementType(index)))
      writeAliases(global, *inner, at, notebook, texts, unit);
    else
      unit.declarations.aliases.push_back(
          {texts.of(nameOfBytes(global, at)),
           texts.ofName(fieldOfGlobal(notebook.types, global, {at * 8, 1}).name())});
  }
}

} // namespace

summary::Unit summarize(Module& module, FunctionAnalysisManager& analyses) {
  Notebook notebook(module);
  notebook.isForScan = true;
  SmallVector<Function*> own;
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    promoteLocals(function);
    if (function.getSubprogram() != nullptr && !notebook.files.belongsToKernel(function))
      own.push_back(&function);
  }

  summary::Unit unit;
  Texts texts(unit, module, notebook);
  for (const DICompileUnit* source : module.debug_compile_units())
    unit.file = texts.of(notebook.files.describe(source->getFile()).name);
  const char* name = std::getenv("LOCKGAP_MODULE");
  unit.module = texts.of(name == nullptr ? "" : name);
  noteBindings(module, notebook);
  writeBindings(module, notebook, texts, unit);

  const auto mustHold = locksThatMustBeHeld(module, notebook.types);
  Expander expander(notebook, analyses);
  for (Function* function : own) {
    expander.expand(*function);
    const SmallVector<std::string> required(
        make_second_range(make_range(mustHold.equal_range(function))));
    unit.functions.push_back(summarize(*function, notebook, texts, required));
  }
  for (const GlobalVariable& global : module.globals()) {
    if (auto* type = dyn_cast<StructType>(global.getValueType());
        type != nullptr && global.hasInitializer() && !global.hasLocalLinkage() &&
        !global.isConstant())
      writeAliases(global, *type, 0, notebook, texts, unit);
  }
  writeSpans(notebook.types, texts, unit);
  for (const auto& [field, lock] : guardedFields(module, notebook.types))
    unit.declarations.annotations.push_back({texts.ofName(field), texts.ofName(lock)});
  return unit;
}

} // namespace lockgap::pass
