#include "analyzer/base/summary/encoding.h"

#include "analyzer/base/summary/archive.h"

#include <algorithm>
#include <xxhash.h>

namespace lockgap::summary {
namespace {

std::string checksumOf(std::string_view bytes) {
  XXH64_canonical_t digest;
  XXH64_canonicalFromHash(&digest, XXH3_64bits(bytes.data(), bytes.size()));
  return {std::begin(digest.digest), std::end(digest.digest)};
}

bool operandsFit(const Value& value, const std::vector<Value>& values) {
  const unsigned a = values[value.a].bits;
  const unsigned b = values[value.b].bits;
  switch (value.kind) {
  case Value::Kind::Opaque:
  case Value::Kind::Constant:
  case Value::Kind::Parameter:
  case Value::Kind::Phi:
    return true;
  case Value::Kind::Equal:
  case Value::Kind::UnsignedLess:
  case Value::Kind::SignedLess:
    return a == b && value.bits == 1;
  case Value::Kind::And:
  case Value::Kind::Or:
  case Value::Kind::Xor:
  case Value::Kind::Add:
  case Value::Kind::Subtract:
    return a == value.bits && b == value.bits;
  case Value::Kind::ZeroExtend:
  case Value::Kind::SignExtend:
    return a <= value.bits;
  case Value::Kind::Truncate:
    return a >= value.bits;
  case Value::Kind::Select:
    return b == value.bits && values[value.c].bits == value.bits;
  }
  return false;
}

bool hasSoundTables(const Function& function) {
  if (function.values.empty() || function.objects.empty() || function.blocks.empty())
    return false;
  for (Index index = 1; index < function.values.size(); ++index) {
    const Value& value = function.values[index];
    if (std::max({value.a, value.b, value.c}) >= index || value.bits == 0 || value.bits > 64 ||
        !operandsFit(value, function.values))
      return false;
  }
  for (Index index = 0; index < function.objects.size(); ++index) {
    const Object& object = function.objects[index];
    if ((object.comesFromObject() && object.origin >= index) ||
        (object.kind == Object::Kind::Result && object.origin >= function.steps.size()))
      return false;
  }
  const Value& none = function.values.front();
  return none.kind == Value::Kind::Opaque && none.bits == 64 && (none.a | none.b | none.c) == 0 &&
         function.returnedObject < function.objects.size();
}

bool isSound(const Function& function) {
  const auto isValue = [&](Index index) { return index < function.values.size(); };
  const auto refersWell = [&](const auto& item) {
    return item.object < function.objects.size() && isValue(item.value);
  };
  const auto isSoundEdge = [&](const Edge& edge) {
    return edge.target < function.blocks.size() && isValue(edge.condition) &&
           std::ranges::all_of(
               edge.assignments,
               [&](const Assignment& assignment) {
                 return isValue(assignment.phi) && isValue(assignment.value);
               });
  };
  const auto isSoundStep = [&](const Step& step) {
    return refersWell(step) &&
           std::uint64_t{step.firstArgument} + step.argumentCount <= function.arguments.size();
  };
  const auto isSoundBlock = [&](const Block& block) {
    return isValue(block.result) && std::ranges::all_of(block.edges, isSoundEdge);
  };
  return hasSoundTables(function) && std::ranges::all_of(function.arguments, refersWell) &&
         std::ranges::all_of(function.steps, isSoundStep) &&
         std::ranges::all_of(function.blocks, isSoundBlock) &&
         std::ranges::is_sorted(function.blocks, {}, &Block::end) &&
         function.blocks.back().end == function.steps.size();
}

struct StoredUnit {
  Unit unit;

  void serialize(Reader& archive) {
    archive(unit);
    if (!archive.rest.empty())
      archive(unit.declarations);
  }
};

} // namespace

std::string sealed(std::string_view bytes) {
  return checksumOf(bytes).append(bytes);
}

std::optional<std::string_view> unsealed(std::string_view bytes) {
  constexpr size_t size = sizeof(XXH64_canonical_t);
  if (bytes.size() < size || bytes.substr(0, size) != checksumOf(bytes.substr(size)))
    return std::nullopt;
  return bytes.substr(size);
}

std::string encode(const Unit& unit) {
  return sealed(bytesOf(unit) + bytesOf(unit.declarations));
}

std::optional<Unit> decode(std::string_view bytes) {
  const std::optional<std::string_view> contents = unsealed(bytes);
  std::optional<StoredUnit> stored = contents ? recordOf<StoredUnit>(*contents) : std::nullopt;
  if (!stored || stored->unit.texts.empty() || !stored->unit.texts.front().empty())
    return std::nullopt;
  Unit& unit = stored->unit;
  bool textsExist = true;
  forEachText(unit, [&](Text text) { textsExist &= text < unit.texts.size(); });
  if (!textsExist || !std::ranges::all_of(unit.functions, isSound))
    return std::nullopt;
  return std::move(unit);
}

} // namespace lockgap::summary
