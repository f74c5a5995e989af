#include "analyzer/engines/scan/paths.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

Path completed(const Contexts& contexts, Path fromAccess) {
  while (contexts.node(fromAccess.back().first).depth > 1)
    fromAccess.push_back(contexts.node(fromAccess.back().first).callers.front());
  std::ranges::reverse(fromAccess);
  return fromAccess;
}

Frame frameAt(const Contexts& contexts, NodeId node, Index step) {
  const Program& program = contexts.program();
  const Function& function = contexts.functionOf(node);
  const summary::Position& position = function.steps[step].position;
  return {program.text(function.name), program.text(position.file), position.line};
}

/// The last place before the access that takes it, in the innermost function that has one.
std::optional<Frame> takenAt(const Contexts& contexts, const Path& path, Text lock) {
  for (size_t depth = path.size(); depth-- > 0;) {
    const auto& hop = path[depth];
    const auto& changes = contexts.node(hop.first).lockChanges;
    const auto change = std::find_if(changes.rbegin(), changes.rend(), [&](const auto& candidate) {
      return candidate.second == lock && candidate.first < hop.second &&
             contexts.functionOf(hop.first).steps[candidate.first].kind != Step::Kind::Unlock;
    });
    if (change != changes.rend())
      return frameAt(contexts, hop.first, change->first);
  }
  return std::nullopt;
}

} // namespace

std::vector<Path> pathsTo(const Contexts& contexts, const Use& use, size_t most) {
  const Node& node = contexts.node(use.node);
  const std::pair last(use.node, use.touch->step);
  std::vector<Path> paths;
  if (node.depth == 1)
    paths.push_back({last});
  for (size_t i = 0; i < node.callers.size() && paths.size() < most; ++i)
    paths.push_back(completed(contexts, {last, node.callers[i]}));
  return paths;
}

Access describe(const Contexts& contexts, const Use& use, const Path& path) {
  const Program& program = contexts.program();
  const Entry& entry = contexts.entries()[contexts.node(path.front().first).bestEntry];
  Access access;
  access.isWrite = use.isWrite();
  access.context = entry.kind->context;
  access.helper = program.text(use.step->helper);
  access.entryPoint = program.spelled(entry.slot);
  access.field = program.spelled(use.touch->field);
  access.traits = program.traitsOf(*use.step);
  access.column = use.step->position.column;
  for (const auto& [node, step] : path)
    access.callPath.push_back(frameAt(contexts, node, step));
  std::ranges::reverse(access.callPath);
  for (const Hold& hold : contexts.locksets()[use.touch->locks]) {
    if (hold.isHeld() && hold.lock != 0 && !program.isTurn(hold.lock))
      access.locks.push_back({program.spelled(hold.lock), hold.mode == Hold::Mode::Shared,
                              takenAt(contexts, path, hold.lock)});
  }
  return access;
}

} // namespace lockgap::scan
