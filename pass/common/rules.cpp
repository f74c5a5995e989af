#include "pass/common/rules.h"

#include "analyzer/base/knowledge/rule_files.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace lockgap::pass {

void useKnowledgeFor(const llvm::Module& module) {
  // pass/overlay/lockgap/kernel-series.h leaves this.
  const llvm::StringRef series =
      llvm::StringRef(module.getModuleInlineAsm()).split("# lockgap series ").second;
  const auto folder = [](const char* variable) {
    return llvm::sys::Process::GetEnv(variable).value_or("");
  };
  try {
    knowledge::use(knowledge::readKnowledge(folder("LOCKGAP_OWN_KNOWLEDGE"),
                                            folder("LOCKGAP_KNOWLEDGE"), seriesOf(series))
                       .table);
  } catch (const std::exception& error) {
    llvm::errs() << "lockgap: error: " << error.what() << '\n';
    std::_Exit(2);
  }
}

} // namespace lockgap::pass
