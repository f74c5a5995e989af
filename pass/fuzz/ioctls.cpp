#include "pass/fuzz/ioctls.h"

#include "pass/fuzz/vocabulary.h"

#include <linux/ioctl.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr size_t mostMembers = 64;

/// As _IOR(), _IOW() and _IOWR() make them. Error numbers and masks have a size of all ones.
bool looksLikeIoctl(const ConstantInt& constant) {
  if (constant.getValue().getActiveBits() > 32)
    return false;
  const auto number = static_cast<std::uint32_t>(constant.getZExtValue());
  constexpr unsigned largestUsual = 4096;
  return _IOC_DIR(number) != _IOC_NONE && _IOC_TYPE(number) != 0 && _IOC_TYPE(number) != 0xff &&
         _IOC_SIZE(number) != 0 && _IOC_SIZE(number) <= largestUsual;
}

/// Calls `visit` with each constant that `user` tests for, and the block for a match if it has one.
void forEachCase(User& user, function_ref<void(const ConstantInt&, BasicBlock*)> visit) {
  if (auto* choice = dyn_cast<SwitchInst>(&user)) {
    for (const auto& each : choice->cases())
      visit(*each.getCaseValue(), each.getCaseSuccessor());
  } else if (auto* test = dyn_cast<ICmpInst>(&user); test != nullptr && test->isEquality()) {
    Instruction* end = test->getParent()->getTerminator();
    BasicBlock* match = nullptr;
    if (end->getNumSuccessors() == 2)
      match = end->getSuccessor(test->getPredicate() == ICmpInst::ICMP_EQ ? 0 : 1);
    for (const Value* operand : test->operands()) {
      if (const auto* constant = dyn_cast<ConstantInt>(operand))
        visit(*constant, match);
    }
  }
}

/// Flattens a type into rows of a name, an offset, a size and a kind.
void addMembers(const DIType* type, const std::string& name, std::uint64_t offset,
                json::Array& members) {
  type = bareType(type);
  if (type == nullptr || members.size() == mostMembers)
    return;
  const std::uint64_t size = type->getSizeInBits() / 8;
  if (const DICompositeType* record = asRecord(type)) {
    for (const DIDerivedType* member : membersOf(*record)) {
      const std::string own = member->getName().str();
      if (!member->isBitField())
        addMembers(member->getBaseType(),
                   name.empty() || own.empty() ? name + own : name + "." + own,
                   offset + member->getOffsetInBits() / 8, members);
    }
  } else if (type->getTag() != dwarf::DW_TAG_array_type) {
    const bool isPointer = type->getTag() == dwarf::DW_TAG_pointer_type;
    members.push_back(json::Array{name, offset, size, isPointer ? "pointer" : "number"});
  } else if (const DIType* element = bareType(cast<DICompositeType>(type)->getBaseType());
             element->getName() == "char") {
    members.push_back(json::Array{name, offset, size, "text"});
  } else {
    const std::uint64_t stride = element->getSizeInBits() / 8;
    addMembers(element, name + "[0]", offset, members);
    if (size != stride)
      addMembers(element, name + "[1]", offset + stride, members);
  }
}

class IoctlFinder {
public:
  explicit IoctlFinder(Notebook& notebook) : notebook_(notebook) {}

  void searchCallback(Function& function) {
    const auto arguments = reverse(function.args());
    const auto number = find_if(
        arguments, [](const Argument& argument) { return argument.getType()->isIntegerTy(32); });
    if (number != arguments.end())
      follow(*number);
  }

  /// Another file's callback may pass the number on to it.
  void searchHelper(Function& function) {
    for (Argument& argument : function.args()) {
      bool isNumber = false;
      for (User* user : argument.users())
        forEachCase(*user, [&](const ConstantInt& constant, BasicBlock*) {
          isNumber |= isa<SwitchInst>(user) && looksLikeIoctl(constant);
        });
      if (isNumber)
        follow(argument);
    }
  }

  /// A row of a table that the core, or a loop, dispatches on: a number and its handler.
  void searchRow(const ConstantStruct& row) {
    const auto* number = dyn_cast<ConstantInt>(row.getOperand(0));
    if (number == nullptr || !looksLikeIoctl(*number))
      return;
    for (const Value* part : row.operands()) {
      if (const auto* handler = dyn_cast<Function>(part))
        ioctlFor(*number, *handler).vocabulary.add(*handler);
    }
  }

  json::Array describe() {
    json::Array all;
    for (auto& [number, ioctl] : ioctls_) {
      json::Object description{{"number", number}, {"function", ioctl.handler->getName().str()}};
      ioctl.vocabulary.describeIn(description);
      if (const DIType* type = argumentOf(number, ioctl)) {
        json::Array members;
        addMembers(type, "", 0, members);
        description["type"] = notebook_.types.nameOf(type).str();
        description["members"] = std::move(members);
      }
      all.push_back(std::move(description));
    }
    return all;
  }

private:
  struct Ioctl {
    const Function* handler;
    Vocabulary vocabulary;
  };

  Ioctl& ioctlFor(const ConstantInt& number, const Function& handler) {
    return ioctls_
        .try_emplace(static_cast<std::uint32_t>(number.getZExtValue()),
                     Ioctl{&handler, Vocabulary(notebook_.files)})
        .first->second;
  }

  void follow(Value& number) {
    if (!followed_.insert(&number).second)
      return;
    for (Use& use : number.uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<CastInst, PHINode>(user)) {
        follow(*user);
      } else if (auto* call = dyn_cast<CallBase>(user)) {
        Function* callee = call->getCalledFunction();
        if (callee != nullptr && use.getOperandNo() < callee->arg_size() &&
            !notebook_.files.belongsToKernel(*callee))
          follow(*callee->getArg(use.getOperandNo()));
      } else {
        addCases(*user);
      }
    }
  }

  void addCases(Instruction& test) {
    const DominatorTree dominators(*test.getFunction());
    forEachCase(test, [&](const ConstantInt& number, BasicBlock* match) {
      Ioctl& ioctl = ioctlFor(number, *test.getFunction());
      SmallVector<BasicBlock*> blocks;
      if (match != nullptr)
        dominators.getDescendants(match, blocks);
      for (const BasicBlock* block : blocks)
        ioctl.vocabulary.add(*block);
    });
  }

  /// The struct of the size that the number states. Old numbers state none, or that of an int, and
  /// then the best guess is the first struct that a header shares with user space.
  const DIType* argumentOf(std::uint32_t number, Ioctl& ioctl) {
    ioctl.vocabulary.addTypesOf(*ioctl.handler);
    const ArrayRef<const DIType*> types = ioctl.vocabulary.types();
    const std::uint64_t size = _IOC_SIZE(number);
    const auto isShared = [](const DIType* type) { return type->getFilename().contains("uapi/"); };
    const auto* found = find_if(types, [&](const DIType* type) {
      // The kernel has many structs of a word's size, such as atomic_t.
      return size != 0 && type->getSizeInBits() == size * 8 &&
             (size > sizeof(long) || isShared(type) || !notebook_.files.isKernelHeader(type));
    });
    if (found == types.end() && size <= sizeof(long))
      found = find_if(types, isShared);
    return found == types.end() ? nullptr : *found;
  }

  Notebook& notebook_;
  SmallPtrSet<const Value*, 8> followed_;
  std::map<std::uint32_t, Ioctl> ioctls_;
};

} // namespace

json::Array listIoctls(Module& module, Notebook& notebook) {
  IoctlFinder finder(notebook);
  for (const Binding& binding : notebook.bindings) {
    auto* function = dyn_cast_or_null<Function>(static_cast<Value*>(binding.function));
    if (function != nullptr &&
        knowledge::matchesAny(knowledge::table().ioctlCallbacks, binding.callback))
      finder.searchCallback(*function);
  }
  for (Function& function : module) {
    if (!notebook.files.belongsToKernel(function))
      finder.searchHelper(function);
  }
  for (const GlobalVariable& global : module.globals()) {
    forEachPart(global, 1, [&](const Constant& part) {
      if (const auto* row = dyn_cast<ConstantStruct>(&part))
        finder.searchRow(*row);
    });
  }
  return finder.describe();
}

} // namespace lockgap::pass
