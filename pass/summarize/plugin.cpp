// The plugin of `lockgap scan`. It writes a file's summary to $LOCKGAP_SUMMARY, and no code.

#include "analyzer/base/summary/encoding.h"
#include "pass/common/callbacks.h"
#include "pass/common/llvm_versions.h"
#include "pass/common/marking.h"
#include "pass/common/rules.h"
#include "pass/summarize/inlining.h"
#include "pass/summarize/lock_names.h"
#include "pass/summarize/steps.h"

#include <llvm/Passes/PassBuilder.h>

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

summary::Unit summarize(Module& module, FunctionAnalysisManager& analyses) {
  useKnowledgeFor(module);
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

struct SummaryPass : PassInfoMixin<SummaryPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) {
    const char* path = std::getenv("LOCKGAP_SUMMARY");
    if (path == nullptr)
      report_fatal_error("LOCKGAP_SUMMARY is not set", false);
    const summary::Unit unit = summarize(
        module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
    Error error = writeToOutput(path, [&](raw_ostream& out) {
      out << summary::encode(unit);
      return Error::success();
    });
    if (error)
      report_fatal_error(std::move(error), false);
    // All else that the compiler would do is wasted.
    std::_Exit(module.getContext().getDiagHandlerPtr()->HasErrors ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  static bool isRequired() { return true; }
};

} // namespace
} // namespace lockgap::pass

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lockgap-scan", "1", [](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
                  passes.addPass(lockgap::pass::SummaryPass());
                });
          }};
}
