#include "analyzer/engines/trace/detect/coverage.h"

#include <algorithm>

namespace lockgap {
namespace {

using Sites = std::unordered_set<const Site*>;

Coverage measure(const TracedModule& module, const Trace& trace, const Sites& ran) {
  Coverage coverage;
  coverage.module = module.name;
  // By source position, since inlining makes many sites of one.
  std::map<std::pair<Frame, std::string>, bool> accesses;
  for (const Site& site : module.table.sites) {
    if (site.frames.empty())
      continue;
    if (site.isAccess())
      accesses[{site.frames.front(), site.name}] |= ran.contains(&site);
    if (site.kind != Site::Kind::Function)
      continue;
    ++coverage.functions;
    coverage.functionsRun += ran.count(&site);
    if (const auto& callbacks = trace.callbacksOf(site); !callbacks.empty()) {
      ++coverage.entryPoints;
      if (!ran.contains(&site))
        coverage.neverEntered.push_back({site.frames.front(), callbacks.front()->name});
    }
  }
  coverage.accessSites = accesses.size();
  coverage.accessSitesRun =
      std::ranges::count_if(accesses, [](const auto& access) { return access.second; });
  std::ranges::sort(coverage.neverEntered, {}, &EntryPoint::function);
  return coverage;
}

} // namespace

std::vector<Coverage> coverageOf(const Trace& trace) {
  Sites ran;
  for (const CallPath& path : trace.paths())
    ran.insert(path.function);
  for (const AccessClass& access : trace.classes())
    ran.insert(access.site);

  std::vector<Coverage> coverage;
  for (const TracedModule& module : trace.modules())
    coverage.push_back(measure(module, trace, ran));
  return coverage;
}

std::set<std::string> functionsThatRan(const Trace& trace) {
  std::set<std::string> functions;
  const auto add = [&](const Site* site) {
    if (site == nullptr)
      return;
    for (const Frame& frame : site->frames)
      functions.insert(frame.function);
  };
  for (const CallPath& path : trace.paths()) {
    add(path.function);
    add(path.call);
  }
  for (const AccessClass& access : trace.classes())
    add(access.site);
  return functions;
}

bool driverDidSomething(const Trace& trace) {
  return !trace.classes().empty() && std::ranges::any_of(trace.paths(), [&](const CallPath& path) {
    return path.caller == nullptr &&
           std::ranges::none_of(trace.callbacksOf(*path.function), [](const Site* callback) {
             return callback->name.starts_with("module.");
           });
  });
}

} // namespace lockgap
