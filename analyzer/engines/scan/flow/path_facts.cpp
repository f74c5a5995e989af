#include "analyzer/engines/scan/flow/path_facts.h"

#include <algorithm>
#include <array>

namespace lockgap::scan {

using summary::Index;
using summary::Value;
namespace {

constexpr size_t maxFacts = 32;
/// Values share operands, so following them all could take exponential time.
constexpr unsigned maxDepth = 8;

std::uint64_t unsignedOf(std::int64_t number, unsigned bits) {
  return static_cast<std::uint64_t>(number) << (64 - bits) >> (64 - bits);
}

Known ofBits(std::uint64_t number, unsigned bits) {
  return Known::exactly(bits == 1
                            ? static_cast<std::int64_t>(number & 1U)
                            : static_cast<std::int64_t>(number << (64 - bits)) >> (64 - bits));
}

Known truth(bool holds) {
  return Known::exactly(holds ? 1 : 0);
}

Known computeExactly(const Value& value, unsigned operandBits, std::int64_t a, std::int64_t b) {
  const std::uint64_t left = unsignedOf(a, operandBits);
  const std::uint64_t right = unsignedOf(b, operandBits);
  switch (value.kind) {
  case Value::Kind::Equal:
    return truth(a == b);
  case Value::Kind::UnsignedLess:
    return truth(left < right);
  case Value::Kind::SignedLess:
    return truth(a < b);
  case Value::Kind::And:
    return ofBits(left & right, value.bits);
  case Value::Kind::Or:
    return ofBits(left | right, value.bits);
  case Value::Kind::Xor:
    return ofBits(left ^ right, value.bits);
  case Value::Kind::Add:
    return ofBits(left + right, value.bits);
  case Value::Kind::Subtract:
    return ofBits(left - right, value.bits);
  case Value::Kind::SignExtend:
    return Known::exactly(operandBits == 1 ? -a : a);
  default:
    return ofBits(left, value.bits);
  }
}

Known compute(const Value& value, unsigned operandBits, Known a, Known b) {
  if (a.isExact() && (b.isExact() || value.b == 0))
    return computeExactly(value, operandBits, a.number, b.number);
  switch (value.kind) {
  case Value::Kind::Equal:
    return a.isNotZero() && b.isZero() ? truth(false) : Known();
  case Value::Kind::SignedLess:
    if (a.isNegative() && b.isZero())
      return truth(true);
    return a.isZero() && b.isNegative() ? truth(false) : Known();
  case Value::Kind::And:
    return a.isZero() || b.isZero() ? Known::exactly(0) : Known();
  case Value::Kind::Or:
    return value.bits == 1 && (a.isNotZero() || b.isNotZero()) ? truth(true) : Known();
  case Value::Kind::SignExtend:
    return a;
  case Value::Kind::ZeroExtend:
    return a.isNotZero() ? Known{Known::Kind::NotZero} : Known();
  default:
    return {};
  }
}

template <typename LookUp>
Known evaluateWith(const PathFacts::Values& values, Index index, LookUp lookUp, unsigned depth) {
  const Value& value = values[index];
  if (value.kind == Value::Kind::Constant)
    return ofBits(value.number, value.bits);
  const Known known = lookUp(index);
  if (known.kind != Known::Kind::Nothing || value.a == 0 || depth == maxDepth)
    return known;
  const auto operand = [&](Index which) { return evaluateWith(values, which, lookUp, depth + 1); };
  const Known a = operand(value.a);
  if (value.kind != Value::Kind::Select)
    return compute(value, values[value.a].bits, a, operand(value.b));
  if (a.isExact())
    return operand(a.isZero() ? value.c : value.b);
  return operand(value.b).joined(operand(value.c));
}

bool dependsOnlyOnParameters(const PathFacts::Values& values, Index index, bool orPointers,
                             unsigned depth = 0) {
  const Value& value = values[index];
  if (index == 0 || value.kind == Value::Kind::Constant)
    return true;
  if (value.a == 0 || depth == maxDepth)
    return value.kind == Value::Kind::Parameter && (orPointers || !value.isPointer);
  return std::ranges::all_of(std::array{value.a, value.b, value.c}, [&](Index operand) {
    return dependsOnlyOnParameters(values, operand, orPointers, depth + 1);
  });
}

} // namespace

Known Known::joined(Known other) const {
  if (*this == other)
    return other;
  if (isNegative() && other.isNegative())
    return {Kind::Negative};
  return isNotZero() && other.isNotZero() ? Known{Kind::NotZero} : Known();
}

Known PathFacts::lookUp(Index value) const {
  const auto fact = std::ranges::find(facts_, value, &std::pair<Index, Known>::first);
  return fact == facts_.end() ? Known() : fact->second;
}

Known PathFacts::evaluate(const Values& values, Index value) const {
  return evaluateWith(values, value, [this](Index index) { return lookUp(index); }, 0);
}

void PathFacts::set(Index value, Known known) {
  std::erase_if(facts_, [&](const auto& fact) { return fact.first == value; });
  if (value == 0 || known.kind == Known::Kind::Nothing)
    return;
  if (facts_.size() == maxFacts)
    facts_.erase(facts_.begin() + maxFacts / 4);
  facts_.emplace_back(value, known);
}

bool PathFacts::assume(const Values& values, Index index, bool isNotZero) {
  if (index == 0)
    return true;
  if (const Known known = evaluate(values, index); known.kind != Known::Kind::Nothing)
    return known.isNotZero() == isNotZero;

  const Value& value = values[index];
  const Known right = evaluate(values, value.b);
  const bool isLogical = value.bits == 1;
  if (value.kind == Value::Kind::ZeroExtend || value.kind == Value::Kind::SignExtend)
    return assume(values, value.a, isNotZero);
  if (value.kind == Value::Kind::Xor && isLogical && right.isExact())
    return assume(values, value.a, isNotZero == right.isZero());
  if (value.kind == Value::Kind::Equal && right.isZero())
    return assume(values, value.a, !isNotZero);
  if (isLogical && value.kind == (isNotZero ? Value::Kind::And : Value::Kind::Or))
    return assume(values, value.a, isNotZero) && assume(values, value.b, isNotZero);

  if (value.kind == Value::Kind::Equal && right.isExact() && isNotZero)
    set(value.a, right);
  else if (value.kind == Value::Kind::SignedLess && right.isZero() && isNotZero)
    set(value.a, {Known::Kind::Negative});
  else
    set(index, isLogical || !isNotZero ? truth(isNotZero) : Known{Known::Kind::NotZero});
  return true;
}

void PathFacts::forgetFrom(const Values& values, Index block) {
  std::erase_if(facts_, [&](const auto& fact) { return values[fact.first].block >= block; });
}

bool PathFacts::join(const PathFacts& other) {
  bool changed = false;
  for (auto& [value, known] : facts_) {
    const Known both = known.joined(other.lookUp(value));
    changed |= both != known;
    known = both;
  }
  std::erase_if(facts_, [](const auto& fact) { return fact.second.kind == Known::Kind::Nothing; });
  return changed;
}

bool PathFacts::differByParameters(const Values& values, const PathFacts& other) const {
  bool differ = false;
  for (const auto& [one, two] : {std::pair(this, &other), std::pair(&other, this)}) {
    for (const auto& [value, known] : one->facts_) {
      const Known theirs = two->evaluate(values, value);
      if (theirs.kind == Known::Kind::Nothing || theirs.isZero() == known.isZero())
        continue;
      if (!dependsOnlyOnParameters(values, value, false))
        return false;
      differ = true;
    }
  }
  return differ;
}

PathFacts PathFacts::aboutParameters(const Values& values) const {
  PathFacts some;
  std::ranges::copy_if(facts_, std::back_inserter(some.facts_), [&](const auto& fact) {
    return dependsOnlyOnParameters(values, fact.first, true);
  });
  return some;
}

bool PathFacts::contradicts(const Values& values, const PathFacts& other) const {
  return !other.facts_.empty() && std::ranges::any_of(facts_, [&](const auto& fact) {
    const Known ours = fact.second;
    const Known theirs = other.evaluate(values, fact.first);
    if (theirs.kind == Known::Kind::Nothing)
      return false;
    return ours.isExact() && theirs.isExact()
               ? ours != theirs
               : ours.isZero() != theirs.isZero() ||
                     (theirs.isExact() && ours.isNegative() && !theirs.isNegative());
  });
}

} // namespace lockgap::scan
