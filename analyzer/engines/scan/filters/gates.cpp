#include "analyzer/engines/scan/filters/gates.h"

#include <bit>

namespace lockgap::scan {
namespace {

/// A callee with more steps does more than to test or set a state.
constexpr size_t stepsOfAccessor = 80;
constexpr size_t mostWritesTried = 32;

void addConstants(const Function& function, Index index, std::set<std::int64_t>& constants,
                  unsigned depth = 0) {
  const summary::Value& value = function.values[index];
  if (value.kind == summary::Value::Kind::Constant)
    constants.insert(PathFacts().evaluate(function.values, index).number);
  for (const Index operand : {value.a, value.b}) {
    if (operand != 0 && depth < 6)
      addConstants(function, operand, constants, depth + 1);
  }
}

/// What it returns, if it has one place that does.
Index resultOf(const Function& function) {
  return std::ranges::count(function.blocks, true, &summary::Block::returns) == 1
             ? std::ranges::find(function.blocks, true, &summary::Block::returns)->result
             : 0;
}

} // namespace

std::vector<Gate> Gates::along(const Path& path) const {
  std::vector<Gate> gates;
  for (const auto& [node, step] : path) {
    const Function& function = contexts_.functionOf(node);
    const ControlFlow& flow = flows_.of(function);
    for (const auto [condition, hasAlternative] : flow.conditionsAt(step)) {
      for (const auto& [source, value] : flow.sourcesOf(condition)) {
        const Step& read = function.steps[source];
        const Gate gate{read.name, node,      source, condition,     value,
                        &read,     &function, 0,      hasAlternative};
        if (read.isCall())
          addGatesOfCall(gate, function, gates);
        else if (read.name != 0)
          gates.push_back(gate);
      }
    }
  }
  return gates;
}

void Gates::addGatesOfCall(Gate gate, const Function& caller, std::vector<Gate>& gates) const {
  const std::span<const FunctionId> targets = program_.targetsOf(caller, gate.step);
  if (targets.size() != 1 || program_.function(targets.front()).steps.size() > stepsOfAccessor)
    return;
  gate.reader = &program_.function(targets.front());
  for (const Step& read : gate.reader->steps) {
    if (!read.isAccess() || read.name == 0 || read.argumentCount == 0)
      continue;
    gate.field = read.name;
    gate.read = &read;
    gate.readersValue = gate.reader->arguments[read.firstArgument].value;
    if (gate.readersValue != 0)
      gates.push_back(gate);
  }
}

std::optional<bool> Gates::passes(const Gate& gate, Known value) const {
  PathFacts facts;
  if (gate.readersValue != 0) {
    facts.set(gate.readersValue, value);
    value = facts.evaluate(gate.reader->values, resultOf(*gate.reader));
    facts = {};
  }
  facts.set(gate.value, value);
  const Known truth = facts.evaluate(contexts_.functionOf(gate.node).values, gate.condition);
  return truth.kind == Known::Kind::Nothing ? std::nullopt : std::optional(truth.isNotZero());
}

std::optional<bool> Gates::passesAfter(const Gate& gate, const Step& write) const {
  const Traits& traits = program_.traitsOf(write);
  if (traits.has(Trait::StoresNull))
    return passes(gate, Known::exactly(0));
  if (traits.storedConstants.size() == 1)
    return passes(gate, Known::exactly(*traits.storedConstants.begin()));
  if (traits.masks.size() == 1) {
    const std::int64_t mask = *traits.masks.begin();
    const bool clears = std::popcount(static_cast<std::uint64_t>(mask)) > 48;
    return passes(gate, Known::exactly(clears ? 0 : mask));
  }
  if (traits.has(Trait::Counts))
    return passes(gate, Known::exactly(1));
  return passes(
      gate, gate.reader->values[gate.readersValue != 0 ? gate.readersValue : gate.value].isPointer
                ? Known{Known::Kind::NotZero}
                : Known());
}

const Gates::Writes& Gates::writesOf(const Function& function) const {
  const auto [known, isNew] = writes_.try_emplace(&function);
  Writes& writes = known->second;
  for (Index index = 0; isNew && index < function.steps.size(); ++index) {
    const Step& step = function.steps[index];
    if (step.kind == Step::Kind::Write)
      writes.insert({step.name, {index, &step}});
    const std::span<const FunctionId> targets = program_.targetsOf(function, index);
    if (targets.size() != 1 || program_.function(targets.front()).steps.size() > stepsOfAccessor)
      continue;
    for (const Step& inner : program_.function(targets.front()).steps) {
      if (inner.kind == Step::Kind::Write)
        writes.insert({inner.name, {index, &inner}});
    }
  }
  return writes;
}

Gates::Turning Gates::turningOf(const Gate& gate, const Path& path, When when) const {
  Turning turning;
  for (const auto& [node, step] : path) {
    const Function& function = contexts_.functionOf(node);
    const ControlFlow& flow = flows_.of(function);
    auto [each, end] = writesOf(function).equal_range(gate.field);
    for (size_t tried = 0; each != end && tried < mostWritesTried; ++each, ++tried) {
      const auto [at, write] = each->second;
      if (when == When::Before ? !flow.precedes(at, step) : !flow.precedes(step, at))
        continue;
      // Other bits of the word are other flags.
      if (const auto& masks = program_.traitsOf(*write).masks; masks.size() == 1) {
        const std::int64_t mask = *masks.begin();
        const bool clears = std::popcount(static_cast<std::uint64_t>(mask)) > 48;
        const auto withBits = passes(gate, Known::exactly(clears ? ~mask : mask));
        if (withBits && withBits == passes(gate, Known::exactly(0)))
          continue;
      }
      const std::optional<bool> isPassed = passesAfter(gate, *write);
      (!isPassed ? turning.changes : *isPassed ? turning.opens : turning.closes) = true;
    }
  }
  return turning;
}

bool Gates::exclude(const Gate& one, const Gate& other) const {
  if (one.field != other.field || one.hasAlternative || other.hasAlternative)
    return false;
  std::set<std::int64_t> constants{0, 1, -1};
  for (const Gate* gate : {&one, &other}) {
    addConstants(contexts_.functionOf(gate->node), gate->condition, constants);
    if (gate->readersValue != 0)
      addConstants(*gate->reader, resultOf(*gate->reader), constants);
  }
  // If any value passes two such tests, one beside a constant of theirs does, or one of their bits.
  return std::ranges::none_of(constants, [&](std::int64_t constant) {
    const auto bits = static_cast<std::uint64_t>(constant);
    return std::ranges::any_of(
        std::array{bits - 1, bits, bits + 1, ~bits}, [&](std::uint64_t each) {
          const Known value = Known::exactly(static_cast<std::int64_t>(each));
          return passes(one, value) != false && passes(other, value) != false;
        });
  });
}

} // namespace lockgap::scan
