#include "analyzer/base/summary/encoding.h"
#include "pass/common/callbacks.h"
#include "pass/common/llvm_versions.h"
#include "pass/common/marking.h"
#include "pass/common/private_locals.h"
#include "pass/common/rules.h"
#include "pass/fuzz/edges.h"
#include "pass/fuzz/faults.h"
#include "pass/fuzz/inputs.h"
#include "pass/instrument/field_roles.h"
#include "pass/instrument/lowering.h"
#include "pass/summarize/unit.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Process.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <memory>
#include <optional>

namespace lockgap::pass {
using namespace llvm;
namespace {

using SharedNotebook = std::shared_ptr<std::optional<Notebook>>;

/// lockgap-cc describes the variables.
bool isAskedFor(StringRef variable) {
  return !sys::Process::GetEnv(variable).value_or("").empty();
}

std::string summaryOf(Module& module, ModuleAnalysisManager& analyses) {
  auto& ofFunctions = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  const std::unique_ptr<Module> copy = CloneModule(module);
  const summary::Unit unit = summarize(*copy, ofFunctions);
  ofFunctions.clear();
  return summary::encode(unit);
}

struct MarkPass : PassInfoMixin<MarkPass> {
  SharedNotebook notebook;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) const {
    useKnowledgeFor(module);
    if (isAskedFor("LOCKGAP_PLAIN")) {
      SourceFiles files;
      addFaults(module, files);
      return PreservedAnalyses::none();
    }
    const bool isForFuzzing = isAskedFor("LOCKGAP_FUZZ");
    Notebook& notes = notebook->emplace(module);
    notes.summary = summaryOf(module, analyses);
    SmallVector<Function*> defined;
    for (Function& function : module) {
      if (!function.isDeclaration()) {
        promoteLocals(function);
        defined.push_back(&function);
      }
    }
    noteBindings(module, notes);
    if (isForFuzzing)
      notes.inputs = listInputs(module, notes);
    noteFieldRoles(module, notes);
    for (Function* function : defined)
      markFunction(*function, notes);
    // After the marks, so that those see a call that fails as they would see a real failure.
    if (isForFuzzing)
      notes.inputs["faults"] = addFaults(module, notes.files);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

struct DropLocalsPass : PassInfoMixin<DropLocalsPass> {
  SharedNotebook notebook;

  PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) const {
    const std::optional<Notebook>& notes = *notebook;
    return notes && dropPrivateLocalMarkers(function, *notes) ? PreservedAnalyses::none()
                                                              : PreservedAnalyses::all();
  }
};

struct LowerPass : PassInfoMixin<LowerPass> {
  SharedNotebook notebook;

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    if (std::optional<Notebook>& notes = *notebook) {
      std::optional<Edges> edges;
      if (isAskedFor("LOCKGAP_FUZZ"))
        edges.emplace(module);
      lowerModule(module, *notes);
      if (edges)
        edges->instrument();
    }
    notebook->reset();
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

void addPasses(PassBuilder& builder) {
  const SharedNotebook notebook = std::make_shared<std::optional<Notebook>>();
  builder.registerPipelineStartEPCallback([=](ModulePassManager& passes, OptimizationLevel) {
    passes.addPass(MarkPass{{}, notebook});
  });
  builder.registerCGSCCOptimizerLateEPCallback([=](CGSCCPassManager& passes, OptimizationLevel) {
    passes.addPass(createCGSCCToFunctionPassAdaptor(DropLocalsPass{{}, notebook}));
  });
  builder.registerScalarOptimizerLateEPCallback(
      [=](FunctionPassManager& passes, OptimizationLevel) {
        passes.addPass(DropLocalsPass{{}, notebook});
      });
  builder.registerOptimizerLastEPCallback([=](ModulePassManager& passes, auto... /*level, phase*/) {
    passes.addPass(LowerPass{{}, notebook});
  });
}

} // namespace
} // namespace lockgap::pass

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lockgap", "1", lockgap::pass::addPasses};
}
