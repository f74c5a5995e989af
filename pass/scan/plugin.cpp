// The plugin of `lockgap scan`. It writes a file's summary to $LOCKGAP_SUMMARY, and no code.

#include "analyzer/base/summary/encoding.h"
#include "pass/common/llvm_versions.h"
#include "pass/common/rules.h"
#include "pass/summarize/unit.h"

#include <llvm/Passes/PassBuilder.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

struct SummaryPass : PassInfoMixin<SummaryPass> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) {
    const char* path = std::getenv("LOCKGAP_SUMMARY");
    if (path == nullptr)
      report_fatal_error("LOCKGAP_SUMMARY is not set", false);
    useKnowledgeFor(module);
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
