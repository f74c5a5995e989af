#include "pass/summarize/lock_names.h"

#include "pass/common/field_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr StringRef annotation = "lockgap.must_hold:";

bool isPointer(const DIType* type) {
  return isa_and_nonnull<DIDerivedType>(bareType(type));
}

const DICompositeType* recordBehind(const DIType* type) {
  if (isPointer(type))
    type = cast<DIDerivedType>(bareType(type))->getBaseType();
  return dyn_cast_or_null<DICompositeType>(bareType(type));
}

const DIType* typeOfMember(const DICompositeType* record, StringRef name) {
  if (record == nullptr)
    return nullptr;
  for (const DINode* element : record->getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(element);
    if (member == nullptr)
      continue;
    if (member->getName() == name)
      return member->getBaseType();
    if (!member->getName().empty())
      continue;
    if (const DIType* inner = typeOfMember(recordBehind(member->getBaseType()), name))
      return inner;
  }
  return nullptr;
}

const DIType* typeOfParameter(const Function& function, StringRef name) {
  if (function.getSubprogram() == nullptr)
    return nullptr;
  for (const DINode* node : function.getSubprogram()->getRetainedNodes()) {
    if (const auto* variable = dyn_cast<DILocalVariable>(node);
        variable != nullptr && variable->isParameter() && variable->getName() == name)
      return variable->getType();
  }
  return nullptr;
}

/// Follows text such as `&dev->queue.lock`.
std::string resolve(const Function& function, StringRef text, const DebugTypes& types) {
  SmallVector<StringRef> words;
  SplitString(text, words, "&->.() ");
  if (words.size() == 1 && function.getParent()->getNamedGlobal(words.front()) != nullptr)
    return words.front().str();

  const DIType* type = words.size() < 2 ? nullptr : typeOfParameter(function, words.front());
  std::string name;
  for (const StringRef word : drop_begin(words, type == nullptr ? words.size() : 1)) {
    const DICompositeType* record = recordBehind(type);
    type = typeOfMember(record, word);
    if (type == nullptr)
      return {};
    const StringRef owner = types.nameOf(record);
    if (knowledge::kindOfType(owner) == knowledge::TypeKind::Embedded)
      break;
    name = (owner.empty() ? name : owner.str()) + "." + word.str();
  }
  return isPointer(type) ? name + "[]" : name;
}

} // namespace

std::string nameOfLock(const DebugTypes& types, const Value* pointer, const DataLayout& layout) {
  const Field field = fieldBehind(types, pointer, {}, layout);
  if (!field.isVague)
    return field.name();
  const auto* load = dyn_cast<LoadInst>(getUnderlyingObject(pointer, 0));
  const Field holder =
      load == nullptr ? Field() : fieldBehind(types, load->getPointerOperand(), {0, 64}, layout);
  return holder.isVague ? "" : holder.name() + "[]";
}

std::multimap<const Function*, std::string> locksThatMustBeHeld(const Module& module,
                                                                const DebugTypes& types) {
  std::multimap<const Function*, std::string> locks;
  const GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr || !annotations->hasInitializer())
    return locks;
  for (const Value* entry : annotations->getInitializer()->operand_values()) {
    const auto* function = dyn_cast<Function>(cast<User>(entry)->getOperand(0));
    StringRef text;
    if (function != nullptr && getConstantStringInfo(cast<User>(entry)->getOperand(1), text) &&
        text.consume_front(annotation)) {
      for (const StringRef lock : llvm::split(text, ','))
        locks.emplace(function, resolve(*function, lock, types));
    }
  }
  return locks;
}

} // namespace lockgap::pass
