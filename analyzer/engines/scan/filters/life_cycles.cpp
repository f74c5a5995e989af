#include "analyzer/engines/scan/filters/life_cycles.h"

namespace lockgap::scan {
namespace {

using knowledge::Table;
namespace activity = knowledge::activity;

class LifeCycle {
public:
  LifeCycle(const Program& program, const UseCounts& useCounts, const Pair& pair)
      : program_(program), useCounts_(useCounts), pair_(pair) {}

  [[nodiscard]] Doubt doubt() const {
    if (pair_.offender.use.isForAllDevices)
      return {};
    for (const auto& [side, other] : pair_.bothWays()) {
      if (const Doubt found = aboutTeardown(side, other))
        return found;
    }
    for (const auto& [side, other] : pair_.bothWays()) {
      if (const Doubt found = aboutSetUp(side, other))
        return found;
      if (runsIn(side, &Table::powerCallbacks) && pair_.standing != Standing::Observer)
        return {Hidden::Suspended,
                "one side runs while the device is suspended, or nobody uses it"};
    }
    return aboutOffender();
  }

private:
  [[nodiscard]] bool runsIn(const Side& side, knowledge::Names Table::* callbacks) const {
    return program_.isAmong(callbacks, side.entry->slot);
  }

  [[nodiscard]] bool shareFile(const Side& one, const Side& other) const {
    return program_.ownerOf(one.entry->slot) == program_.ownerOf(other.entry->slot) &&
           one.route.root != Route::Root::Global && !useCounts_.shareDevice(one.entry->module);
  }

  /// Its own path shows that the other can run: it has started that, or has yet to stop it.
  [[nodiscard]] static bool knowsOtherRuns(const Side& side, const Side& other) {
    const Activities kind = other.entry->kind->is;
    // A network device has nothing to interrupt for until its queue is started.
    if (side.entry->kind->is == activity::network && kind == activity::interrupt &&
        !side.use.phase->lets(activity::transmit, 0))
      return false;
    return ((side.entry->kind->stopped | side.after.drains) & kind & activity::background) != 0 ||
           (side.before.submits && kind == activity::interrupt);
  }

  [[nodiscard]] bool takesPointerAway(const Use& write) const {
    return write.traits->has(Trait::StoresNull) ||
           std::ranges::any_of(program_.function(write.function).steps, [&](const Step& step) {
             return step.name == write.touch->field && program_.traitsOf(step).has(Trait::Freed);
           });
  }

  [[nodiscard]] Doubt aboutTeardown(const Side& side, const Side& other) const {
    if (side.hasLastReference)
      return {Hidden::Teardown, "one side has dropped the last reference"};
    if ((side.before.drains & other.entry->kind->is) != 0)
      return {Hidden::Teardown,
              "one side has first waited for the other's kind of callback to end"};
    if (side.freesObject || (side.freesHolder && &side == &pair_.offender))
      return {Hidden::Teardown,
              "one side goes on to free the object, so others must be done with it"};
    if (runsIn(side, &Table::closingCallbacks) && shareFile(side, other))
      return {Hidden::Teardown,
              "a file is released after its last operation, and may be the only one"};
    return {};
  }

  [[nodiscard]] Doubt aboutSetUp(const Side& side, const Side& other) const {
    if (side.use.isForAllDevices)
      return {};
    const bool isOffender = &side == &pair_.offender;
    if (side.route.root == Route::Root::New && !(isOffender && side.use.step->has(Step::Published)))
      return {Hidden::SetUp, "one side has just made the object"};
    if (side.isInitialising && (isOffender || side.use.isPlainStore()))
      return {Hidden::SetUp, "one side initialises a lock of the object"};
    if (side.entry->kind->is == activity::network && other.entry->kind->is == activity::transmit &&
        (side.entry->kind->stopped & activity::transmit) != 0)
      return {Hidden::SetUp, "nothing is transmitted until the device is open, or once it closes"};
    if (side.use.isPlainStore() && (side.after.registers & other.entry->kind->is) != 0)
      return {Hidden::SetUp, "one side only afterwards registers the other's kind of callback"};
    if (knowsOtherRuns(side, other))
      return {};
    // Handlers and observers fill an object again and again, with what the device reports.
    const bool refreshes = (side.entry->kind->is & activity::background & ~activity::thread) != 0 ||
                           runsIn(side, &Table::observingCallbacks);
    const bool resetsOnRequest = isOffender && pair_.rule.isPlain &&
                                 side.entry->kind->is == activity::file &&
                                 residenceOf(program_, side, pair_.rule) == Residence::AtHome;
    if (side.fillsObject && (isOffender ? !resetsOnRequest : !refreshes))
      return {Hidden::SetUp, "one side fills in the whole object, as for a new use"};
    if (runsIn(side, &Table::openingCallbacks) && shareFile(side, other))
      return {Hidden::SetUp,
              "a file is opened before its first operation, and may be the only one"};
    const bool isOneOfManyUsers =
        runsIn(side, &Table::openingCallbacks) && useCounts_.shareDevice(side.entry->module);
    if (side.use.isPlainStore() && runsIn(side, &Table::startingCallbacks) && !isOneOfManyUsers)
      return {Hidden::SetUp, "one side stores the value that the device starts with"};
    return {};
  }

  [[nodiscard]] Doubt aboutOffender() const {
    const Side& offender = pair_.offender;
    const Traits& traits = *offender.use.traits;
    const bool isStrict = pair_.standing >= Standing::Likely;
    if (!offender.use.isWrite() && traits.has(Trait::Dereferenced) && !traits.has(Trait::Link) &&
        !traits.has(Trait::NullChecked) && !takesPointerAway(pair_.other.use))
      return {Hidden::StablePointer, "it follows the pointer with no check, so that is probably "
                                     "set for as long as it can run"};
    if (!isStrict && knowsOtherRuns(offender, pair_.other))
      return {};
    if (runsIn(offender, &Table::stoppingCallbacks) && (isStrict || offender.use.isPlainStore()))
      return {Hidden::Teardown, "it runs while the device is going down"};
    if ((offender.use.phase->running != activity::all ||
         (offender.use.isPlainStore() && !offender.use.phase->letsAll())) &&
        (isStrict || !offender.use.step->has(Step::ListLink)))
      return {Hidden::SetUp, "it runs while the device is going up or down"};
    if (isStrict && runsIn(offender, &Table::startingCallbacks))
      return {Hidden::SetUp, "it runs while the device is going up"};
    return {};
  }

  const Program& program_;
  const UseCounts& useCounts_;
  const Pair& pair_;
};

} // namespace

Doubt doubtAboutLifeCycle(const Program& program, const UseCounts& useCounts, const Pair& pair) {
  return LifeCycle(program, useCounts, pair).doubt();
}

} // namespace lockgap::scan
