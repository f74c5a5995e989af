#include "pass/summarize/unit.h"

#include "pass/common/callbacks.h"
#include "pass/common/marking.h"
#include "pass/summarize/inlining.h"
#include "pass/summarize/lock_names.h"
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
  for (const Function& function : module) {
    if (!function.isDeclaration() && function.getSection() == ".init.text")
      unit.bindings.push_back({texts.of("module.init"), texts.of(function.getName())});
    if (!function.isDeclaration() && function.getSection() == ".exit.text")
      unit.bindings.push_back({texts.of("module.exit"), texts.of(function.getName())});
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
  return unit;
}

} // namespace lockgap::pass
