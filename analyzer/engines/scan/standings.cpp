#include "analyzer/engines/scan/standings.h"

namespace lockgap::scan {
namespace {

/// A rule that so few functions lack is hardly one that they all may ignore.
constexpr unsigned fewFunctions = 3;

} // namespace

/// Some ask the device first, and what they call for that is no different from any other request.
bool Standings::observes(const Use& use) const {
  const Node& node = contexts_.node(use.node);
  const Function& function = contexts_.functionOf(use.node);
  return !use.isWrite() &&
         program_.isAmong(&knowledge::Table::observingCallbacks,
                          contexts_.entryOf(use.node).slot) &&
         (node.depth == 1 || use.traits->has(Trait::Printed) ||
          std::ranges::none_of(node.touches, [&](const Touch& touch) {
            return function.steps[touch.step].kind == Step::Kind::Write;
          }));
}

Standing Standings::atBest(const MinedRule& mined, const Use& offender) const {
  const bool takesLock = contexts_.node(offender.node).changes(mined.lock);
  if (mined.isCores ||
      (threshold_ && !mined.isPlain &&
       (!takesLock || 2 * mined.rule.lockedContexts <= *threshold_ * mined.rule.contexts)))
    return Standing::Weak;
  if (mined.isWrittenUnderLock && observes(offender))
    return Standing::Observer;
  if (mined.isPlain)
    return Standing::Plain;
  if (mined.width > wideSection)
    return Standing::Weak;
  // A writer must keep out even those who only read under the lock.
  if (offender.isWrite() && mined.width <= narrowSection) {
    if (!offender.isPlainStore())
      return Standing::Plain;
    if (takesLock || mined.unlockedFunctions <= fewFunctions || 2 * mined.lockedSites > mined.sites)
      return Standing::Likely;
  }
  // The lock's holders make every change, and in sections that are for little else.
  if (!offender.isWrite() && mined.width <= tightSection && mined.isWrittenUnderLock &&
      !mined.isWrittenWithoutLock && !offender.traits->has(Trait::Dereferenced))
    return Standing::Likely;
  return mined.isStrong() || (takesLock && mined.isWrittenUnderLock) ? Standing::Likely
                                                                     : Standing::Weak;
}

Standing Standings::of(const MinedRule& mined, const Side& offender) const {
  const Standing best = atBest(mined, offender.use);
  const bool updates = offender.use.isWrite() && !offender.use.isPlainStore();
  if (best == Standing::Observer || mined.isPlain || (mined.isStrong() && updates) ||
      residenceOf(program_, offender, mined) == Residence::AtHome)
    return best;
  const auto [first, end] =
      std::ranges::equal_range(mined.obeying, offender.use.function, {}, &Use::function);
  const bool locksItNearby = contexts_.node(offender.use.node).changes(mined.lock) &&
                             std::any_of(first, end, [&](const Use& use) {
                               return use.step->object == offender.use.step->object;
                             });
  return locksItNearby ? best : Standing::Weak;
}

} // namespace lockgap::scan
