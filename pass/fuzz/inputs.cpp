#include "pass/fuzz/inputs.h"

#include "pass/fuzz/ioctls.h"
#include "pass/fuzz/vocabulary.h"

#include <llvm/IR/InstIterator.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// Those of sysfs, configfs, debugfs and proc, and the module's parameters.
class AttributeFinder {
public:
  explicit AttributeFinder(Notebook& notebook) : notebook_(notebook) {}

  /// An attribute has its handlers itself, or lies at the start of a struct that has them.
  void searchStruct(const ConstantStruct& outer) {
    const auto* inner = dyn_cast<ConstantStruct>(outer.getOperand(0));
    if (isAttribute(outer))
      add(outer.getOperand(0), outer);
    else if (inner != nullptr && isAttribute(*inner))
      add(inner->getOperand(0), outer);
  }

  void searchCall(const CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr ||
        !knowledge::matchesAny(knowledge::table().fileCreators, callee->getName()))
      return;
    for (const Value* argument : call.args()) {
      if (const auto* operations = dyn_cast<GlobalVariable>(argument))
        add(call.getArgOperand(0), *operations);
    }
  }

  [[nodiscard]] json::Array describe() const {
    json::Array all;
    for (const auto& [name, vocabulary] : attributes_) {
      json::Object description{{"name", name}};
      vocabulary.describeIn(description);
      all.push_back(std::move(description));
    }
    return all;
  }

private:
  static bool isAttribute(const ConstantStruct& constant) {
    const StructType* type = constant.getType();
    return type->hasName() && knowledge::matchesAny(knowledge::table().attributeTypes,
                                                    type->getName().split('.').second);
  }

  void add(const Value* nameLiteral, const Constant& holder) {
    const std::optional<std::string> name = literalIn(nameLiteral);
    if (!name)
      return;
    Vocabulary& vocabulary = attributes_.try_emplace(*name, notebook_.files).first->second;
    forEachPart(holder, 1, [&](const Constant& part) {
      if (const auto* handler = dyn_cast<Function>(&part))
        vocabulary.add(*handler);
    });
  }

  Notebook& notebook_;
  std::map<std::string, Vocabulary> attributes_;
};

} // namespace

json::Object listInputs(Module& module, Notebook& notebook) {
  AttributeFinder attributes(notebook);
  for (const GlobalVariable& global : module.globals()) {
    forEachPart(global, 1, [&](const Constant& part) {
      if (const auto* constant = dyn_cast<ConstantStruct>(&part))
        attributes.searchStruct(*constant);
    });
  }
  Vocabulary all(notebook.files);
  for (const Function& function : module) {
    all.add(function);
    for (const Instruction& instruction : instructions(function)) {
      if (const auto* call = dyn_cast<CallBase>(&instruction))
        attributes.searchCall(*call);
    }
  }
  json::Object inputs{{"ioctls", listIoctls(module, notebook)},
                      {"attributes", attributes.describe()}};
  all.describeIn(inputs);
  return inputs;
}

} // namespace lockgap::pass
