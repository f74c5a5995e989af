#include "pass/summarize/spans.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

struct Found {
  const DIDerivedType* member = nullptr;
  /// Of the struct or union that has the member itself.
  std::uint64_t baseInBits = 0;
  bool isInUnion = false;
};

/// Looks into members that have no name.
Found findIn(const DICompositeType& record, StringRef name, Found outer) {
  outer.isInUnion |= record.getTag() == dwarf::DW_TAG_union_type;
  for (const DIDerivedType* member : membersOf(record)) {
    if (member->getName() == name)
      return {member, outer.baseInBits, outer.isInUnion};
    const DICompositeType* inner = asRecord(member->getBaseType());
    if (!member->getName().empty() || inner == nullptr)
      continue;
    if (const Found found = findIn(
            *inner, name, {nullptr, outer.baseInBits + member->getOffsetInBits(), outer.isInUnion});
        found.member != nullptr)
      return found;
  }
  return {};
}

/// Takes `struct.member.member`.
Found locate(const DebugTypes& types, StringRef name) {
  auto [owner, path] = name.split('.');
  Found found;
  for (const DICompositeType* record = types.find(owner); !path.empty();) {
    if (record == nullptr)
      return {};
    if (found.member != nullptr)
      found.baseInBits += found.member->getOffsetInBits();
    found = findIn(*record, path.split('.').first, found);
    if (found.member == nullptr)
      return {};
    record = asRecord(found.member->getBaseType());
    path = path.split('.').second;
  }
  return found;
}

const DICompositeType* recordOrElementOf(const DIType* type) {
  type = bareType(type);
  if (type != nullptr && type->getTag() == dwarf::DW_TAG_array_type)
    type = cast<DICompositeType>(type)->getBaseType();
  return asRecord(type);
}

} // namespace

void writeSpans(const DebugTypes& types, Texts& texts, summary::Unit& unit) {
  std::set<summary::Text> fields;
  for (const summary::Function& function : unit.functions) {
    for (const summary::Step& step : function.steps) {
      if (step.isAccess())
        fields.insert(step.name);
    }
  }
  for (const summary::Text field : fields) {
    const std::string name(summary::spelling(unit.texts[field]));
    const auto [member, base, isInUnion] = locate(types, name);
    if (member == nullptr)
      continue;
    // A write to a bit-field rewrites its neighbours, so all of them get the byte that they start
    // at.
    if (member->isBitField()) {
      const std::uint64_t word =
          cast<ConstantInt>(member->getStorageOffsetInBits())->getZExtValue();
      unit.declarations.spans.push_back({field, static_cast<std::uint32_t>((base + word) / 8), 1});
      continue;
    }
    const DICompositeType* record = recordOrElementOf(member->getBaseType());
    const StringRef type = record == nullptr ? "" : types.nameOf(record);
    if (knowledge::kindOfType(type) == knowledge::TypeKind::Embedded)
      continue;
    if (record != nullptr || isInUnion || StringRef(name).count('.') > 1)
      unit.declarations.spans.push_back(
          {field, static_cast<std::uint32_t>((base + member->getOffsetInBits()) / 8),
           static_cast<std::uint32_t>(member->getSizeInBits() / 8), texts.ofName(type)});
  }
}

} // namespace lockgap::pass
