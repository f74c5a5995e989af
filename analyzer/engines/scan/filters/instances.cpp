#include "analyzer/engines/scan/filters/instances.h"

namespace lockgap::scan {
namespace {

using LinkKind = Route::Link::Kind;

/// The members that hold the object, then the one that holds that, and so on.
std::vector<Route::Link> holdersOf(const Program& program, const Side& side) {
  std::vector<Route::Link> holders;
  std::string_view inner = program.ownerOf(side.use.touch->field);
  for (const Route::Link& link : side.route.links) {
    const std::string_view owner = program.ownerOf(link.name);
    // With container_of(), a member of its own leads to the object.
    const bool isOwnMember =
        link.kind == LinkKind::Member &&
        (owner == inner || knowledge::kindOfType(owner) == knowledge::TypeKind::Embedded);
    if (isOwnMember || (link.kind == LinkKind::Element && link.name == 0))
      continue;
    holders.push_back(link);
    inner = owner;
  }
  return holders;
}

/// The head of the list that the path found the object on, or 0.
Text listOf(const Program& program, const Side& side) {
  for (const Route::Link& link : holdersOf(program, side)) {
    if (link.kind != LinkKind::Node)
      break;
    if (program.ownerOf(link.name) != program.ownerOf(side.use.touch->field))
      return link.name;
  }
  return 0;
}

bool isGlobal(const Side& side) {
  return side.route.root == Route::Root::Global &&
         side.route.members().size() == side.route.links.size();
}

} // namespace

Residence residenceOf(const Program& program, const Side& side, const MinedRule& rule) {
  const std::string_view owner = program.ownerOf(rule.lock);
  if (program.ownerOf(side.use.touch->field) == owner || rule.isLockEmbedded)
    return Residence::AtHome;
  Residence residence = Residence::AtHome;
  for (const Route::Link& link : side.route.links) {
    if (link.kind != LinkKind::Member)
      residence =
          std::max(residence, link.kind == LinkKind::Node ? Residence::Listed : Residence::Linked);
    if (program.ownerOf(link.name) == owner)
      return residence;
  }
  return side.route.root == Route::Root::Global || residence == Residence::Listed
             ? residence
             : Residence::Elsewhere;
}

Instances::Instances(const Contexts& contexts)
    : contexts_(contexts), program_(contexts.program()), backEnds_(program_) {
  for (const Function& function : program_.functions()) {
    for (const Step& step : function.steps) {
      const Index object = step.kind == Step::Kind::Write && step.argumentCount != 0
                               ? function.arguments[step.firstArgument].object
                               : 0;
      if (object == 0)
        continue;
      auto& allocations = stored_.try_emplace(step.name, std::in_place).first->second;
      if (!contexts.behaviours().privacyOf(function, object).isPrivate)
        allocations.reset();
      else if (allocations)
        allocations->emplace(&function, object);
    }
  }
}

/// Drivers that use one library share its structs, but not their devices.
bool Instances::areSiblings(const Side& one, const Side& other) const {
  const auto modulesOf = [&](const Side& side) {
    std::set<Text> modules;
    for (const auto& [node, step] : side.path)
      modules.insert(program_.moduleOf(contexts_.node(node).context->function));
    return modules;
  };
  const std::set<Text> ours = modulesOf(one);
  const std::set<Text> theirs = modulesOf(other);
  return std::ranges::any_of(ours, [&](Text here) {
    return !theirs.contains(here) && std::ranges::any_of(theirs, [&](Text there) {
      return !ours.contains(there) && !program_.dependsOn(here, there) &&
             !program_.dependsOn(there, here);
    });
  });
}

/// As `dev->rx` and `dev->tx` are, if they are embedded or only ever point to objects of their own.
bool Instances::areInDifferentPlaces(const Side& one, const Side& other) const {
  const std::vector<Route::Link> ours = holdersOf(program_, one);
  const std::vector<Route::Link> theirs = holdersOf(program_, other);
  const auto [here, there] =
      std::ranges::mismatch(ours, theirs, {}, &Route::Link::name, &Route::Link::name);
  if (here == ours.end() || there == theirs.end() || here->name == 0 || there->name == 0)
    return false;
  std::set<Allocation> seen;
  return std::ranges::all_of(std::array{*here, *there}, [&](const Route::Link& link) {
    if (link.kind == LinkKind::Member)
      return true;
    const auto found = stored_.find(link.name);
    return link.kind != LinkKind::Node && found != stored_.end() && found->second &&
           std::ranges::all_of(*found->second,
                               [&](const Allocation& each) { return seen.insert(each).second; });
  });
}

/// Buffers, descriptors and requests are under a lock only while they are on somebody's list.
Doubt Instances::doubtAboutObjectWithoutLock(const Pair& pair) const {
  const auto& [rule, offender, other, standing] = pair;
  const Residence residence = residenceOf(program_, offender, rule);
  if (residence == Residence::AtHome)
    return {};
  if (offender.hasUnlinked || offender.linksLater)
    return {Hidden::MovingNode, "it has taken the object off a list, or has yet to put it on one"};
  // A node's lock is its list's.
  const Text list = listOf(program_, offender);
  const bool otherHasList =
      list == listOf(program_, other) ||
      std::ranges::any_of(contexts_.node(other.use.node).touches, [&](const Touch& touch) {
        return touch.field == list && touch.locks == pair.other.use.touch->locks;
      });
  if (offender.use.step->has(Step::ListLink) && offender.use.isWrite() && list != 0 && otherHasList)
    return {};
  if (residence == Residence::Listed || (list != 0 && offender.use.step->has(Step::ListLink)) ||
      (standing != Standing::Observer && listOf(program_, other) != 0 &&
       !contexts_.node(offender.use.node).changes(rule.lock)))
    return {Hidden::MovingNode,
            "the node may be on another list than the one that the lock guards"};
  // A plain store may be the one that sets the object up.
  if (standing == Standing::Observer &&
      (!other.use.isPlainStore() || other.use.entry->kind == offender.use.entry->kind))
    return {};
  const std::vector<Route::Link> ours = holdersOf(program_, offender);
  const std::vector<Route::Link> theirs = holdersOf(program_, other);
  const bool haveOneHolder =
      !ours.empty() && !theirs.empty() && ours.front().name == theirs.front().name;
  const bool isInOwnSection =
      offender.use.node == other.use.node || contexts_.node(offender.use.node).changes(rule.lock);
  if (!haveOneHolder && !isInOwnSection &&
      (residence == Residence::Elsewhere || standing >= Standing::Likely ||
       offender.use.isPlainStore() || other.use.isPlainStore()))
    return {Hidden::OwnedObject, "the object has no lock of its own, and the two sides come by it "
                                 "in different ways, so each may own the one that it has"};
  return {};
}

Doubt Instances::doubtAbout(const Pair& pair) const {
  const auto& [rule, offender, other, standing] = pair;
  if (areInDifferentPlaces(offender, other))
    return {Hidden::OtherInstance, "the two sides reach different objects of one type"};
  if (!isGlobal(offender) && areSiblings(offender, other))
    return {Hidden::OtherInstance, "the two sides are for the devices of different drivers"};
  const bool useRivalTables = std::ranges::any_of(offender.tables, [&](const auto& table) {
    const auto theirs = pair.other.tables.find(table.first);
    return theirs != pair.other.tables.end() && theirs->second != table.second;
  });
  if (useRivalTables || backEnds_.areRivals(offender.use, other.use))
    return {Hidden::OtherInstance,
            "the two are back ends of one interface, and an object has one at a time"};
  const auto isInBuffer = [&](const Side& side) {
    return std::ranges::any_of(side.route.members(), [&](const Route::Link& member) {
      return knowledge::kindOfType(program_.ownerOf(member.name)) == knowledge::TypeKind::Unshared;
    });
  };
  if (isInBuffer(offender) || isInBuffer(other))
    return {Hidden::OwnedObject, "the field is in a buffer that has one owner at a time"};
  if (program_.isPointee(offender.use.touch->field) &&
      (offender.use.traits->has(Trait::AnyElement) || offender.use.traits->has(Trait::Bulk) ||
       offender.use.traits->has(Trait::Aggregate) || other.use.traits->has(Trait::AnyElement)))
    return {Hidden::OtherInstance, "the two may use different parts of the buffer"};
  return doubtAboutObjectWithoutLock(pair);
}

} // namespace lockgap::scan
