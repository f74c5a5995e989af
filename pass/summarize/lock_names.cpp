#include "pass/summarize/lock_names.h"

#include "pass/common/field_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr StringRef annotation = "lockgap.must_hold:";
constexpr StringRef guardTag = "lockgap.guarded_by:";
constexpr StringRef pointeeGuardTag = "lockgap.pt_guarded_by:";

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

/// The name of what these members, one after the other, lead to from an object of that type.
std::string follow(const DIType* type, ArrayRef<StringRef> members, const DebugTypes& types) {
  std::string name;
  for (const StringRef word : members) {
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

/// Takes text such as `&dev->queue.lock`.
SmallVector<StringRef> wordsOf(StringRef text) {
  SmallVector<StringRef> words;
  SplitString(text, words, "&->.() ");
  return words;
}

std::string resolve(const Function& function, StringRef text, const DebugTypes& types) {
  const SmallVector<StringRef> words = wordsOf(text);
  if (words.size() == 1 && function.getParent()->getNamedGlobal(words.front()) != nullptr)
    return words.front().str();
  return words.size() < 2 ? ""
                          : follow(typeOfParameter(function, words.front()),
                                   ArrayRef(words).drop_front(), types);
}

/// `record` is nothing for a global. A lock that is no member of it is a global.
void addGuarded(const std::string& field, DINodeArray tags, const DICompositeType* record,
                const DebugTypes& types, GuardedFields& guarded) {
  if (!tags)
    return;
  for (const MDOperand& tag : tags->operands()) {
    const auto* value = dyn_cast<MDString>(cast<MDNode>(tag)->getOperand(1));
    StringRef text = value == nullptr ? "" : value->getString();
    const bool isForPointee = text.consume_front(pointeeGuardTag);
    if (!isForPointee && !text.consume_front(guardTag))
      continue;
    const SmallVector<StringRef> words = wordsOf(text.split(',').first);
    std::string lock = follow(record, words, types);
    if (lock.empty() && words.size() == 1)
      lock = words.front();
    if (!lock.empty())
      guarded.emplace(isForPointee ? field + "[]" : field, lock);
  }
}

} // namespace

std::string nameOfLock(const DebugTypes& types, const Value* pointer, const DataLayout& layout) {
  const Field field = lockBehind(types, pointer, layout);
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

GuardedFields guardedFields(const Module& module, const DebugTypes& types) {
  GuardedFields guarded;
  for (const auto& [name, record] : types.records()) {
    for (const DIDerivedType* member : membersOf(*record)) {
      if (member->getAnnotations())
        addGuarded((name + "." + member->getName()).str(), member->getAnnotations(), record, types,
                   guarded);
    }
  }
  for (const DICompileUnit* unit : module.debug_compile_units()) {
    for (const DIGlobalVariableExpression* global : unit->getGlobalVariables())
      addGuarded(global->getVariable()->getName().str(), global->getVariable()->getAnnotations(),
                 nullptr, types, guarded);
  }
  return guarded;
}

} // namespace lockgap::pass
