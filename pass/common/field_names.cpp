#include "pass/common/field_names.h"

#include "pass/common/llvm_versions.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::TypeKind;
namespace {

/// A struct that the address was computed in, and where in it the address lies.
struct Enclosure {
  const DICompositeType* type;
  std::uint64_t offsetInBits;
};

struct Ancestry {
  /// Innermost first.
  SmallVector<Enclosure> enclosures;
  const Value* base = nullptr;
  std::uint64_t offsetInBits = 0;
};

void addSteps(const DebugTypes& types, const GEPOperator& address, const DataLayout& layout,
              Ancestry& ancestry) {
  SmallVector<std::pair<StructType*, unsigned>> steps;
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    const auto* index = dyn_cast<ConstantInt>(step.getOperand());
    if (StructType* type = step.getStructTypeOrNull())
      steps.emplace_back(type, index->getZExtValue());
  }
  // Every element of an array has one name, so indices count as zero.
  for (const auto& [type, index] : reverse(steps)) {
    ancestry.offsetInBits += layout.getStructLayout(type)->getElementOffsetInBits(index);
    if (const DICompositeType* described = types.find(*type))
      ancestry.enclosures.push_back({described, ancestry.offsetInBits});
  }
}

bool stepsBack(const GEPOperator& address) {
  const auto* index = dyn_cast<ConstantInt>(address.getOperand(1));
  return index != nullptr && index->isNegative();
}

Ancestry ancestryOf(const DebugTypes& types, const Value* pointer, const DataLayout& layout) {
  Ancestry ancestry;
  ancestry.base = pointer;
  // container_of() steps back: what lies beyond it encloses something else.
  for (const auto* address = dyn_cast<GEPOperator>(pointer);
       address != nullptr && address->getNumIndices() > 0 && !stepsBack(*address);
       address = dyn_cast<GEPOperator>(ancestry.base)) {
    addSteps(types, *address, layout, ancestry);
    ancestry.base = address->getPointerOperand();
  }
  return ancestry;
}

/// For an address that no struct encloses: an element of `dev->table`, or just `*p`.
Field fieldOfBarePointer(const DebugTypes& types, const Ancestry& ancestry, Extent extent,
                         const DataLayout& layout) {
  Field field;
  if (const auto* load = dyn_cast<LoadInst>(ancestry.base)) {
    const Field holder = fieldBehind(types, load->getPointerOperand(), {0, 64}, layout);
    field.owner = holder.name() + "[]";
    field.isVague = holder.isVague;
    field.kind = holder.kind == TypeKind::Statistics ? holder.kind : TypeKind::Ordinary;
    return field;
  }
  const DILocalVariable* variable = variableHolding(ancestry.base);
  field.owner = "*" + (variable == nullptr ? "pointer" : variable->getName().str());
  const auto* pointer = variable == nullptr
                            ? nullptr
                            : dyn_cast_or_null<DIDerivedType>(bareType(variable->getType()));
  const DIType* target = pointer == nullptr ? nullptr : bareType(pointer->getBaseType());
  // A search of a tree keeps the address of the link that it follows next.
  const auto* link = dyn_cast_or_null<DIDerivedType>(target);
  if (const DIType* node = link == nullptr ? nullptr : bareType(link->getBaseType()))
    field.isLink = knowledge::kindOfType(types.nameOf(node)) == TypeKind::Embedded;
  if (!isa_and_nonnull<DICompositeType>(target) || types.nameOf(target).empty())
    return field;
  // A union's members and a struct's first bit-fields have no address of their own.
  if (extent.size != 0 && extent.size <= 64)
    return types.narrow(field, target, extent);
  field.owner = types.nameOf(target);
  field.noteEnclosing(field.owner);
  return field;
}

} // namespace

Field fieldOfGlobal(const DebugTypes& types, const GlobalVariable& global, Extent extent) {
  Field field;
  field.owner = global.getName();
  field.isVague = false;
  SmallVector<DIGlobalVariableExpression*> descriptions;
  global.getDebugInfo(descriptions);
  if (!descriptions.empty() && !descriptions.front()->getVariable()->getName().empty()) {
    field.owner = descriptions.front()->getVariable()->getName();
    return types.narrow(field, descriptions.front()->getVariable()->getType(), extent);
  }
  const auto* type = dyn_cast<StructType>(global.getValueType());
  if (type == nullptr)
    return field;
  // clang describes a struct only if the file uses it other than through an `extern` variable.
  if (types.find(*type) == nullptr && extent.size != 0 && global.isDeclaration() &&
      type->hasName() &&
      knowledge::kindOfType(type->getName().split('.').second) == TypeKind::Ordinary)
    field.owner = nameOfBytes(global, extent.offset / 8);
  return types.narrow(field, types.find(*type), extent);
}

std::string nameOfBytes(const GlobalVariable& global, std::uint64_t offset) {
  return (global.getName() + "+" + Twine(offset)).str();
}

Field lockBehind(const DebugTypes& types, const Value* pointer, const DataLayout& layout) {
  // A struct's first member has the struct's address, and only a size leads down to it.
  return fieldBehind(types, pointer, {0, isa<GlobalVariable>(pointer) ? 8U : 0U}, layout);
}

Field fieldBehind(const DebugTypes& types, const Value* pointer, Extent extent,
                  const DataLayout& layout) {
  const Ancestry ancestry = ancestryOf(types, pointer, layout);
  const auto within = [&](const Enclosure& enclosure) {
    return types.narrow({}, enclosure.type, {enclosure.offsetInBits + extent.offset, extent.size});
  };

  Field field;
  for (const Enclosure& enclosure : ancestry.enclosures) {
    if (field.isVague)
      field = within(enclosure);
    field.noteEnclosing(types.nameOf(enclosure.type));
  }
  if (!field.isVague)
    return field;

  if (const auto* global = dyn_cast<GlobalVariable>(ancestry.base)) {
    APInt exact(64, 0);
    const bool isExact = pointer->stripAndAccumulateConstantOffsets(layout, exact, true) == global;
    extent.offset += isExact ? exact.getZExtValue() * 8 : ancestry.offsetInBits;
    if (const auto* type = dyn_cast<StructType>(global->getValueType());
        type != nullptr && global->isDeclaration() && types.find(*type) == nullptr &&
        extent.offset != 0)
      extent.size = std::max<std::uint64_t>(extent.size, 8);
    return fieldOfGlobal(types, *global, extent);
  }
  return ancestry.enclosures.empty() ? fieldOfBarePointer(types, ancestry, extent, layout) : field;
}

SmallVector<Field> membersAround(const DebugTypes& types, const Value* pointer,
                                 const DataLayout& layout) {
  SmallVector<Field> members;
  for (const Enclosure& enclosure : ancestryOf(types, pointer, layout).enclosures)
    members.push_back(types.memberAt(*enclosure.type, enclosure.offsetInBits));
  return members;
}

bool isAtUnknownOffset(const Value* pointer) {
  const auto* sum = dyn_cast<GEPOperator>(pointer);
  if (sum == nullptr || !sum->getSourceElementType()->isIntegerTy(8) ||
      sum->hasAllConstantIndices())
    return false;
  const auto* start = dyn_cast<GEPOperator>(sum->getPointerOperand());
  return start != nullptr && start->getSourceElementType()->isStructTy();
}

Extent bitsUsedBy(const Instruction& access) {
  using namespace PatternMatch;
  const APInt* mask = nullptr;
  const APInt* shift = nullptr;
  const APInt* back = nullptr;

  if (const auto* store = dyn_cast<StoreInst>(&access)) {
    const Value* stored = store->getValueOperand();
    if (match(stored, m_Or(m_And(m_Load(m_Specific(store->getPointerOperand())), m_APInt(mask)),
                           m_Value())) &&
        (~*mask).isShiftedMask())
      return {mask->countr_one(), (~*mask).popcount()};
    return {0, access.getDataLayout().getTypeStoreSizeInBits(stored->getType())};
  }

  const std::uint64_t width = access.getDataLayout().getTypeStoreSizeInBits(access.getType());
  if (!access.hasOneUse())
    return {0, width};
  const User* first = access.user_back();
  const User* second = first->hasOneUse() ? first->user_back() : first;
  if (match(second, m_AShr(m_Shl(m_Specific(&access), m_APInt(shift)), m_APInt(back))) &&
      back->uge(*shift))
    return {back->getZExtValue() - shift->getZExtValue(), width - back->getZExtValue()};
  if (match(second, m_And(m_LShr(m_Specific(&access), m_APInt(shift)), m_LowBitMask(mask))))
    return {shift->getZExtValue(), mask->popcount()};
  if (match(first, m_Shr(m_Specific(&access), m_APInt(shift))) && shift->ult(width))
    return {shift->getZExtValue(), width - shift->getZExtValue()};
  if (match(first, m_And(m_Specific(&access), m_LowBitMask(mask))))
    return {0, mask->popcount()};
  return {0, width};
}

} // namespace lockgap::pass
