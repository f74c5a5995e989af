#include "analyzer/engines/trace/detect/trace.h"

#include "analyzer/engines/trace/log/limits.h"

#include <algorithm>
#include <utility>

namespace lockgap {
namespace {

/// Deeper than the runtime goes, so it stops only a damaged log's cycles.
constexpr unsigned maxChainLength = 64;

struct Fields {
  std::uint32_t a, b, c, detail;
};

Fields fieldsOf(std::uint64_t key) {
  return {lockgap_field_of(key, 0), lockgap_field_of(key, 1), lockgap_field_of(key, 2),
          lockgap_field_of(key, 3)};
}

/// The runtime gives no path, lockset or class another id, so this bounds their number.
bool canBeReferredTo(const lockgap_record& record) {
  return record.id <= LOCKGAP_FIELD_MASK;
}

std::uint64_t pairOf(const CallPath& a, const CallPath& b) {
  constexpr unsigned half = 32;
  return std::uint64_t{std::min(a.shape, b.shape)} << half | std::max(a.shape, b.shape);
}

template <typename Map> typename Map::mapped_type lookUp(const Map& map, std::uint32_t id) {
  const auto found = map.find(id);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

/// Where the caller was when it entered `path`: at the call, or else at least in its function.
const std::vector<Frame>& framesOfCall(const CallPath& path) {
  return path.call != nullptr && !path.call->frames.empty() ? path.call->frames
                                                            : path.caller->function->frames;
}

/// `path` ends in the function that the site is in.
const std::string& nameOnPath(const Site& site, const CallPath* path) {
  if (!site.parameter)
    return site.name;
  for (unsigned parameter = *site.parameter; path != nullptr && path->call != nullptr;
       path = path->caller) {
    const auto argument = path->call->arguments.find(parameter);
    if (argument == path->call->arguments.end())
      break;
    if (!argument->second.starts_with('#'))
      return argument->second;
    parameter = std::strtoul(argument->second.substr(1).c_str(), nullptr, 0);
  }
  return site.name;
}

/// The part of `path` that ends in the function that took the lock, if that has not returned.
const CallPath* pathToTaker(const Site& lock, const CallPath* path) {
  const auto takesIt = [&](const Site& function) {
    return !lock.frames.empty() && !function.frames.empty() &&
           function.frames.front().function == lock.frames.back().function;
  };
  while (path != nullptr && !takesIt(*path->function))
    path = path->caller;
  return path;
}

const Frame& unknownFrame() {
  static const Frame frame{"(kernel header)", "", 0};
  return frame;
}

} // namespace

std::vector<Frame> AccessClass::frames() const {
  std::vector<Frame> all = site->frames;
  for (const CallPath* at = path; at->caller != nullptr; at = at->caller)
    std::ranges::copy(framesOfCall(*at), std::back_inserter(all));
  if (all.empty())
    all.push_back(unknownFrame());
  return all;
}

const Frame& AccessClass::place() const {
  if (!site->frames.empty())
    return site->frames.front();
  // The site is in a helper from a kernel header that was not inlined.
  for (const CallPath* at = path; at->caller != nullptr; at = at->caller) {
    if (!framesOfCall(*at).empty())
      return framesOfCall(*at).front();
  }
  return unknownFrame();
}

Trace::Trace(const Log& log, std::vector<TracedModule> modules, std::string name)
    : modules_(std::move(modules)), hasGaps_(log.hasGaps()),
      checksPromises_(log.counter("observing") == LOCKGAP_OBSERVING_ALL_LOCKS &&
                      log.counter("unobserved_locks") == 0),
      hasTrials_(log.version > 1 && log.counter("stalls") != 0), name_(std::move(name)) {
  const std::vector<lockgap_record>& records = log.records;
  // Each CPU has its own queue, so a record may come before one that it refers to.
  for (const lockgap_record& record : records) {
    if (!canBeReferredTo(record))
      continue;
    if (record.kind == LOCKGAP_RECORD_PATH)
      pathKeys_[record.id] = record.key;
    else if (record.kind == LOCKGAP_RECORD_LOCKSET)
      locksetKeys_[record.id] = record.key;
  }
  for (const lockgap_record& record : records) {
    if (record.kind == LOCKGAP_RECORD_PATH)
      resolvePath(record.id);
    else if (record.kind == LOCKGAP_RECORD_CLASS && canBeReferredTo(record) &&
             !classesById_.contains(record.id))
      addClass(record);
  }
  for (const lockgap_record& record : records)
    addRelation(record);
  addObservations(log);
}

void Trace::addObservations(const Log& log) {
  Keys links;
  for (const lockgap_record& record : log.records) {
    if (record.kind == LOCKGAP_RECORD_OBSERVED && canBeReferredTo(record))
      links[record.id] = record.key;
  }
  std::unordered_set<const AccessClass*> seen;
  for (const lockgap_record& record : log.records) {
    AccessClass* access = record.kind == LOCKGAP_RECORD_OBSERVATION
                              ? lookUp(classesById_, fieldsOf(record.key).a)
                              : nullptr;
    if (access == nullptr)
      continue;
    std::vector<ObservedLock> locks;
    for (auto link = links.find(fieldsOf(record.key).b);
         link != links.end() && locks.size() < maxChainLength;) {
      const auto [outer, taker, global, isShared] = fieldsOf(link->second);
      locks.push_back({lookUp(log.symbols, global), lookUp(log.symbols, taker), isShared != 0});
      link = links.find(outer);
    }
    if (seen.insert(access).second) {
      access->observed = std::move(locks);
      continue;
    }
    std::erase_if(access->observed, [&](const ObservedLock& old) {
      return std::ranges::none_of(locks, [&](const ObservedLock& lock) {
        return old.name.empty() ? lock == old : lock.name == old.name;
      });
    });
  }
}

const Site* Trace::site(std::uint32_t id) const {
  for (const TracedModule& module : modules_) {
    if (id >= module.firstSite && id - module.firstSite < module.table.sites.size())
      return &module.table.sites[id - module.firstSite];
  }
  return nullptr;
}

const Site* Trace::site(std::uint32_t id, Site::Kind kind) const {
  const Site* found = site(id);
  return found != nullptr && found->kind == kind ? found : nullptr;
}

const CallPath* Trace::resolvePath(std::uint32_t id, unsigned depth) {
  if (const CallPath* known = lookUp(pathsById_, id))
    return known;
  const auto [callerId, functionId, callId, unused] = fieldsOf(lookUp(pathKeys_, id));
  CallPath path{nullptr, site(functionId, Site::Kind::Function), site(callId, Site::Kind::Call)};
  if (path.function == nullptr || depth == maxChainLength)
    return nullptr;
  if (callerId != 0) {
    path.caller = resolvePath(callerId, depth + 1);
    if (path.caller == nullptr || path.caller->depth == maxChainLength)
      return nullptr;
    path.depth = path.caller->depth + 1;
  }
  const std::uint32_t callerShape = path.caller == nullptr ? 0 : path.caller->shape;
  path.shape = shapes_.try_emplace({callerShape, path.function}, shapes_.size() + 1).first->second;
  return pathsById_[id] = &paths_.emplace_back(path);
}

bool Trace::resolveLocks(std::uint32_t id, std::vector<Hold>& locks) const {
  while (id != 0) {
    const auto [outer, siteId, unused, isShared] = fieldsOf(lookUp(locksetKeys_, id));
    const Site* lock = site(siteId, Site::Kind::Lock);
    if (lock == nullptr || locks.size() == maxChainLength)
      return false;
    locks.push_back({lock, isShared != 0});
    id = outer;
  }
  return true;
}

void Trace::addClass(const lockgap_record& record) {
  const auto [siteId, pathId, locksetId, flags] = fieldsOf(record.key);
  AccessClass access;
  access.site = site(siteId);
  access.siteId = siteId;
  access.path = resolvePath(pathId);
  access.level = static_cast<lockgap_level>(flags & LOCKGAP_CLASS_LEVEL);
  access.isDeclared = (flags & LOCKGAP_CLASS_DECLARED) != 0;
  access.followsReadBarrier = (flags & LOCKGAP_CLASS_AFTER_RMB) != 0;
  if (access.site == nullptr || !access.site->isAccess() || access.path == nullptr ||
      !resolveLocks(locksetId, access.locks))
    return;
  access.field = &nameOnPath(*access.site, access.path);
  for (Hold& hold : access.locks)
    hold.name = &nameOnPath(*hold.site, pathToTaker(*hold.site, access.path));
  classesById_[record.id] = &classes_.emplace_back(std::move(access));
}

void Trace::addRelation(const lockgap_record& record) {
  const auto [a, b, c, unused] = fieldsOf(record.key);
  if (record.kind == LOCKGAP_RECORD_OVERLAP) {
    ++pathPairCount_;
    addOverlap(lookUp(pathsById_, a), lookUp(pathsById_, b));
  } else if (record.kind == LOCKGAP_RECORD_CANDIDATE) {
    const RaceCandidate candidate{lookUp(classesById_, a), lookUp(classesById_, b), c};
    if (candidate.earlier != nullptr && candidate.later != nullptr)
      candidates_.push_back(candidate);
  } else if (record.kind == LOCKGAP_RECORD_TRIAL) {
    unsigned& chances = missedChances_[{lookUp(classesById_, a), lookUp(classesById_, b)}];
    chances = std::max(chances, c);
  } else if (record.kind == LOCKGAP_RECORD_NOT_HELD) {
    const BrokenPromise broken{site(a, Site::Kind::Lock), site(b, Site::Kind::Function)};
    if (broken.lock != nullptr && broken.function != nullptr)
      brokenPromises_.push_back(broken);
  } else if (record.kind == LOCKGAP_RECORD_SPREAD) {
    spreadSites_.insert(site(a));
  } else if (record.kind == LOCKGAP_RECORD_WINDOW) {
    if (const Site* access = site(a); access != nullptr && access->isAccess())
      hasSweptAll_[access] |= b == 0;
  } else if (record.kind == LOCKGAP_RECORD_LIMIT) {
    if (const Site* function = site(a, Site::Kind::Function))
      functionsAtLimits_[b].insert(function);
  } else if (record.kind == LOCKGAP_RECORD_BINDING) {
    const Site* callback = site(b, Site::Kind::Callback);
    if (callback != nullptr && bindings_.emplace(a, b).second)
      callbacks_[site(a)].push_back(callback);
  }
}

/// A caller is running for as long as its callee is.
void Trace::addOverlap(const CallPath* a, const CallPath* b) {
  if (a == nullptr || b == nullptr || !overlaps_.insert(pairOf(*a, *b)).second)
    return;
  if (overlaps_.size() > maxPathPairs)
    throw pastLimit(name_, maxPathPairs, "pairs of call paths");
  addOverlap(a->caller, b);
  addOverlap(a, b->caller);
}

bool Trace::overlapped(const CallPath& a, const CallPath& b) const {
  return overlaps_.contains(pairOf(a, b));
}

unsigned Trace::missedChances(const AccessClass& stalled, const AccessClass& awaited) const {
  const auto found = missedChances_.find({&stalled, &awaited});
  return found == missedChances_.end() ? 0 : found->second;
}

bool Trace::touchesManyAddresses(const Site& site) const {
  return spreadSites_.contains(&site);
}

std::vector<const Site*> Trace::thinlySampledSites() const {
  std::vector<const Site*> sites;
  for (const auto& [access, hasSweptAll] : hasSweptAll_) {
    if (!hasSweptAll)
      sites.push_back(access);
  }
  return sites;
}

std::vector<const Site*> Trace::functionsAtLimit(const std::string& counter) const {
  const std::set<const Site*> functions =
      lookUp(functionsAtLimits_, lockgap_limit_of(counter.data(), counter.size()));
  return {functions.begin(), functions.end()};
}

const std::vector<const Site*>& Trace::callbacksOf(const Site& function) const {
  static const std::vector<const Site*> none;
  const auto found = callbacks_.find(&function);
  return found == callbacks_.end() ? none : found->second;
}

} // namespace lockgap
