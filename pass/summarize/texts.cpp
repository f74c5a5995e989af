#include "pass/summarize/texts.h"

namespace lockgap::pass {
using namespace llvm;

Texts::Texts(summary::Unit& unit, const Module& module, Notebook& notebook)
    : unit_(unit), notebook_(notebook) {
  of("");
  for (const GlobalVariable& global : module.globals()) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    global.getDebugInfo(descriptions);
    if (global.hasLocalLinkage() && !descriptions.empty())
      staticGlobals_[descriptions.front()->getVariable()->getName()] =
          descriptions.front()->getVariable()->getFile();
  }
}

summary::Text Texts::of(StringRef text) {
  const auto [entry, added] = known_.try_emplace(text, unit_.texts.size());
  if (added)
    unit_.texts.push_back(text.str());
  return entry->second;
}

std::string Texts::qualified(StringRef name) const {
  const StringRef owner = name.take_until([](char c) { return c == '.' || c == '['; });
  const DIFile* file = staticGlobals_.lookup(owner);
  // A global may be named after its struct. Its members are named after the struct anyway.
  if (const DICompositeType* type = notebook_.types.find(owner);
      type != nullptr && (file == nullptr || name.contains('.')))
    file = type->getFile();
  const SourceFile source = notebook_.files.describe(file);
  if (file == nullptr || source.isKernelHeader)
    return name.str();
  return name.str() + summary::declaredIn + source.name;
}

} // namespace lockgap::pass
