#include "pass/common/debug_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::TypeKind;

const DICompositeType* asRecord(const DIType* type) {
  const auto* record = dyn_cast_or_null<DICompositeType>(bareType(type));
  const bool isRecord = record != nullptr && (record->getTag() == dwarf::DW_TAG_structure_type ||
                                              record->getTag() == dwarf::DW_TAG_union_type);
  return isRecord && !record->isForwardDecl() ? record : nullptr;
}

SmallVector<const DIDerivedType*> membersOf(const DICompositeType& record) {
  SmallVector<const DIDerivedType*> members;
  for (const DINode* element : record.getElements()) {
    if (const auto* member = dyn_cast<DIDerivedType>(element))
      members.push_back(member);
  }
  return members;
}

namespace {

std::optional<Member> findMember(const DICompositeType& record, StringRef name) {
  for (const DIDerivedType* member : membersOf(record)) {
    const std::uint64_t offset = member->getOffsetInBits() / 8;
    if (member->getName() == name && member->isBitField()) {
      const Extent bits{member->getOffsetInBits() % 8, member->getSizeInBits()};
      return Member{offset, divideCeil(bits.offset + bits.size, 8), bits};
    }
    if (member->getName() == name)
      return Member{offset, member->getSizeInBits() / 8};
    const DICompositeType* inner = asRecord(member->getBaseType());
    if (!member->getName().empty() || inner == nullptr)
      continue;
    if (const auto found = findMember(*inner, name))
      return Member{offset + found->offsetInBytes, found->sizeInBytes, found->bits};
  }
  return std::nullopt;
}

/// An array of no size reaches on from its struct's end. Before that it only marks a place, as
/// __cacheline_group_begin() does.
bool isOpenArray(const DICompositeType& record, const DIDerivedType& member) {
  const DIType* type = bareType(member.getBaseType());
  return member.getSizeInBits() == 0 && type != nullptr &&
         type->getTag() == dwarf::DW_TAG_array_type &&
         (record.getTag() == dwarf::DW_TAG_union_type ||
          none_of(membersOf(record), [&](const DIDerivedType* other) {
            return other->getSizeInBits() != 0 &&
                   other->getOffsetInBits() >= member.getOffsetInBits();
          }));
}

bool covers(const DICompositeType& record, const DIDerivedType& member, Extent extent) {
  return extent.offset >= member.getOffsetInBits() &&
         (extent.offset < member.getOffsetInBits() + member.getSizeInBits() ||
          isOpenArray(record, member));
}

} // namespace

const DIType* bareType(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (derived->getTag() == dwarf::DW_TAG_pointer_type)
      break;
    type = derived->getBaseType();
  }
  return type;
}

void Field::noteEnclosing(StringRef type) {
  const TypeKind enclosing = knowledge::kindOfType(type);
  isLink |= enclosing == TypeKind::Embedded;
  if (kind == TypeKind::Ordinary && enclosing != TypeKind::Embedded)
    kind = enclosing;
}

DebugTypes::DebugTypes(const Module& module) {
  DebugInfoFinder finder;
  finder.processModule(module);
  for (const DIType* type : finder.types()) {
    const DICompositeType* record = asRecord(type);
    if (record == nullptr || type->getName().empty())
      continue;
    if (type == record) {
      byName_[type->getName()] = record;
    } else if (type->getTag() == dwarf::DW_TAG_typedef && record->getName().empty() &&
               cast<DIDerivedType>(type)->getBaseType() == record) {
      byName_.try_emplace(type->getName(), record);
      typedefNames_[record] = type->getName();
    }
  }
}

const DICompositeType* DebugTypes::find(StringRef name) const {
  return byName_.lookup(name);
}

const DICompositeType* DebugTypes::find(const StructType& type) const {
  // clang calls them struct.nic, union.foo.12 and struct.anon.3.
  return type.hasName() ? find(type.getName().split('.').second.split('.').first) : nullptr;
}

StringRef DebugTypes::nameOf(const DIType* type) const {
  return type->getName().empty() ? typedefNames_.lookup(type) : type->getName();
}

std::optional<Member> DebugTypes::member(StringRef qualifiedName) const {
  const auto [owner, name] = qualifiedName.split('.');
  const DICompositeType* record = find(owner);
  return record == nullptr ? std::nullopt : findMember(*record, name);
}

Field DebugTypes::narrow(Field field, const DIType* type, Extent extent) const {
  type = bareType(type);
  if (type == nullptr)
    return field;
  field.sizeInBytes = type->getSizeInBits() / 8;
  const auto* basic = dyn_cast<DIBasicType>(type);
  field.hasFewValues = type->getTag() == dwarf::DW_TAG_enumeration_type ||
                       (basic != nullptr && basic->getEncoding() == dwarf::DW_ATE_boolean);

  if (type->getTag() == dwarf::DW_TAG_array_type) {
    const DIType* element = bareType(cast<DICompositeType>(type)->getBaseType());
    if (element == nullptr || element->getSizeInBits() == 0 || extent.size == 0 ||
        extent.size > element->getSizeInBits())
      return field;
    return narrow(field, element, {extent.offset % element->getSizeInBits(), extent.size});
  }

  const DICompositeType* record = asRecord(type);
  if (record == nullptr)
    return field;
  const StringRef name = nameOf(record);
  field.noteEnclosing(name);
  const TypeKind kind = knowledge::kindOfType(name);
  const bool isNamed = !field.isVague;
  if (isNamed && (kind == TypeKind::Embedded || kind == TypeKind::Lock))
    return field;
  // A scalar that fills a one-member struct is still that member.
  const bool isWhole = extent.size == 0 || (extent.size >= record->getSizeInBits() &&
                                            record->getElements().size() > 1 &&
                                            record->getTag() != dwarf::DW_TAG_union_type);
  if (isNamed && extent.offset == 0 && isWhole)
    return field;

  if (!name.empty()) {
    field.owner = name;
    field.ownerType = record;
    field.path.clear();
    field.isVague = kind == TypeKind::Embedded || kind == TypeKind::Lock;
  }
  return narrowToMember(field, *record, extent);
}

Field DebugTypes::memberAt(const DICompositeType& type, std::uint64_t offset) const {
  Field field{.owner = nameOf(&type).str(), .ownerType = &type, .isVague = false};
  field.noteEnclosing(field.owner);
  for (const DICompositeType* record = &type; record != nullptr;) {
    const SmallVector<const DIDerivedType*> members = membersOf(*record);
    const auto* member = find_if(
        members, [&](const DIDerivedType* each) { return covers(*record, *each, {offset}); });
    if (member == members.end())
      break;
    if (!(*member)->getName().empty())
      field.path += (field.path.empty() ? "" : ".") + (*member)->getName().str();
    offset -= (*member)->getOffsetInBits();
    record = asRecord((*member)->getBaseType());
    if (record != nullptr && !nameOf(record).empty())
      break;
  }
  return field;
}

Field DebugTypes::narrowToMember(const Field& field, const DICompositeType& type,
                                 Extent extent) const {
  std::optional<Field> first;
  for (const DIDerivedType* member : membersOf(type)) {
    if (!covers(type, *member, extent))
      continue;
    Field inner = field;
    if (!member->getName().empty())
      inner.path += (inner.path.empty() ? "" : ".") + member->getName().str();
    if (member->isBitField()) {
      inner.isBitField = inner.hasFewValues = true;
      return inner;
    }
    const Extent rest{extent.offset - member->getOffsetInBits(), extent.size};
    const DICompositeType* anonymous = asRecord(member->getBaseType());
    inner = member->getName().empty() && anonymous != nullptr
                ? narrowToMember(inner, *anonymous, rest)
                : narrow(inner, member->getBaseType(), rest);
    // Of a union's members, the one of the right size is the likeliest.
    if (inner.sizeInBytes * 8 == extent.size)
      return inner;
    if (!first)
      first = inner;
  }
  return first.value_or(field);
}

} // namespace lockgap::pass
