#include "analyzer/engines/scan/filters/use_counts.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/engines/scan/step_walk.h"

namespace lockgap::scan {
namespace {

/// The count is kept by the callback, or by a helper that it calls.
constexpr unsigned helpersFollowed = 1;

/// What a module's `open` and `release` do with one field.
struct Keeping {
  bool openTests = false;
  bool openWrites = false;
  bool releaseWrites = false;
  bool releaseResets = false;
};

} // namespace

UseCounts::UseCounts(const Contexts& contexts) : contexts_(contexts), program_(contexts.program()) {
  std::map<std::pair<Text, Text>, Keeping> keepings;
  for (const Entry& entry : contexts.entries()) {
    const std::string& slot = program_.text(entry.slot);
    const bool opens = knowledge::matchesAny(knowledge::table().openingCallbacks, slot);
    if (!opens && !knowledge::matchesAny(knowledge::table().closingCallbacks, slot))
      continue;
    const auto note = [&](const Step& access) {
      Keeping& keeping = keepings[{program_.moduleOf(entry.function), access.name}];
      const Traits& traits = program_.traitsOf(access);
      const bool writes = access.kind == Step::Kind::Write;
      keeping.openTests |= opens && isTest(access);
      (opens ? keeping.openWrites : keeping.releaseWrites) |= writes;
      keeping.releaseResets |=
          !opens && (traits.has(Trait::StoresNull) || traits.storedConstants.contains(0) ||
                     !traits.masks.empty());
    };
    const Function& function = program_.function(entry.function);
    for (const Step& step : function.steps) {
      forEachAccess(function, step, helpersFollowed, note);
      if (opens && step.kind == Step::Kind::Write && step.argumentCount != 0 &&
          contexts.behaviours()
              .privacyOf(function, function.arguments[step.firstArgument].object)
              .isPrivate)
        withOwnObjects_.insert(entry.module);
    }
    if (opens)
      withOpen_.insert(entry.module);
  }
  for (const auto& [place, keeping] : keepings) {
    if (!keeping.openTests || !keeping.openWrites || !keeping.releaseWrites)
      continue;
    fields_.insert(place.second);
    if (keeping.releaseResets)
      withFlag_.insert(place.first);
  }
}

void UseCounts::forEachAccess(const Function& function, const Step& step, unsigned depth,
                              const std::function<void(const Step&)>& visit) const {
  if (step.isAccess() && step.name != 0 && !step.has(Step::ListLink))
    visit(step);
  const FunctionId callee = step.kind == Step::Kind::Call && depth != 0
                                ? program_.find(function.unit, step.name)
                                : noFunction;
  if (callee == noFunction)
    return;
  for (const Step& inner : program_.function(callee).steps)
    forEachAccess(program_.function(callee), inner, depth - 1, visit);
}

/// `if (count++)` and test_and_set_bit() are writes that test too.
bool UseCounts::isTest(const Step& access) const {
  const Traits& traits = program_.traitsOf(access);
  return traits.has(Trait::Decides) || (traits.has(Trait::Marked) && traits.has(Trait::Updates));
}

bool UseCounts::decideOn(const Use& use) const {
  const Path path = pathsTo(contexts_, use, 1).front();
  for (const auto& [node, goesOn] : path) {
    const Function& function = contexts_.functionOf(node);
    for (Index step = 0; step < goesOn; ++step) {
      bool tests = false;
      forEachAccess(function, function.steps[step], helpersFollowed, [&](const Step& access) {
        tests |= isTest(access) && fields_.contains(access.name);
      });
      if (tests && decidedBy(function, step)[goesOn])
        return true;
    }
  }
  return false;
}

} // namespace lockgap::scan
