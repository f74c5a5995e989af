#include "analyzer/engines/trace/detect/coverage.h"

#include <algorithm>
#include <array>

namespace lockgap {
namespace {

using Sites = std::unordered_set<const Site*>;

/// What TRACE_EVENT() defines runs only while that event is traced, and is not the driver's logic.
bool isTracepointCode(const Frame& frame) {
  constexpr std::array prefixes = {"trace_event_raw_event_",
                                   "trace_event_get_offsets_",
                                   "trace_raw_output_",
                                   "perf_trace_",
                                   "do_trace_event_raw_event_",
                                   "do_perf_trace_",
                                   "__bpf_trace_",
                                   "__traceiter_",
                                   "__probestub_"};
  return std::ranges::any_of(
      prefixes, [&](const char* prefix) { return frame.function.starts_with(prefix); });
}

Coverage measure(const TracedModule& module, const Trace& trace, const Sites& ran) {
  Coverage coverage;
  coverage.module = module.name;
  // By source position, since inlining makes many sites of one.
  std::map<std::pair<Frame, std::string>, bool> accesses;
  for (const Site& site : module.table.sites) {
    if (site.frames.empty() || isTracepointCode(site.frames.back()))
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

std::vector<Coverage> coverageOf(const Trace& trace, SitesRun& earlier) {
  Sites ran;
  for (const CallPath& path : trace.paths())
    ran.insert(path.function);
  for (const AccessClass& access : trace.classes())
    ran.insert(access.site);

  std::vector<Coverage> coverage;
  for (const TracedModule& module : trace.modules()) {
    std::set<size_t>& known = earlier[module.table.buildId];
    for (size_t index = 0; const Site& site : module.table.sites) {
      if (ran.contains(&site))
        known.insert(index);
      else if (known.contains(index))
        ran.insert(&site);
      ++index;
    }
    coverage.push_back(measure(module, trace, ran));
  }
  return coverage;
}

std::map<Frame, bool> linesOf(const Trace& trace) {
  Sites ran;
  for (const CallPath& path : trace.paths())
    ran.insert(path.call);
  for (const AccessClass& access : trace.classes())
    ran.insert(access.site);
  std::map<Frame, bool> lines;
  for (const TracedModule& module : trace.modules()) {
    for (const Site& site : module.table.sites) {
      if (!site.isAccess() && !ran.contains(&site))
        continue;
      for (const Frame& frame : site.frames)
        lines[{"", frame.file, frame.line}] |= ran.contains(&site);
    }
  }
  return lines;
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
