#include "analyzer/engines/scan/filters/routes.h"

namespace lockgap::scan {
namespace {

using summary::Object;

/// Recursive functions can make a route endless.
constexpr size_t mostStops = 48;

class RouteFinder {
public:
  RouteFinder(const Contexts& contexts, const ControlFlows& flows, const Path& path)
      : program_(contexts.program()), flows_(flows) {
    for (const auto& [node, step] : path)
      frames_.push_back({&contexts.functionOf(node), step, true});
  }

  Route find() {
    const Step& access = frames_.back().function->steps[frames_.back().step];
    noteMembersAround(access);
    for (Index object = access.object; object != 0 && route_.stops.size() < mostStops;) {
      const Frame& frame = frames_.back();
      route_.stops.push_back({frame.function, object,
                              frame.isOnPath ? std::optional(frame.step) : std::nullopt,
                              distance_});
      object = before(object);
    }
    return std::move(route_);
  }

private:
  using LinkKind = Route::Link::Kind;

  struct Frame {
    const Function* function = nullptr;
    Index step = 0;
    bool isOnPath = false;
    /// For one that is not: its caller's step.
    Index call = 0;
  };

  /// The object that leads to this one, in what is then the innermost frame. 0 at the root.
  Index before(Index index) {
    const Function& function = *frames_.back().function;
    const Object& object = function.objects[index];
    switch (object.kind) {
    case Object::Kind::Parameter:
      return argumentFor(object.origin);
    case Object::Kind::Result:
      return returnedAt(object.origin);
    case Object::Kind::Pointee:
      notePointer(function, flows_.of(function).loaderOf(index));
      return object.origin;
    case Object::Kind::Element:
      route_.links.push_back({LinkKind::Element});
      ++distance_;
      return object.origin;
    case Object::Kind::Choice:
      return object.origin;
    case Object::Kind::Global:
      route_.root = Route::Root::Global;
      return 0;
    case Object::Kind::Stack:
    case Object::Kind::Allocation:
      route_.root = Route::Root::New;
      return 0;
    case Object::Kind::Unknown:
      break;
    }
    return 0;
  }

  void notePointer(const Function& function, std::optional<Index> loader) {
    ++distance_;
    if (!loader) {
      route_.links.push_back({LinkKind::Pointer});
      return;
    }
    const Step& load = function.steps[*loader];
    LinkKind kind =
        program_.traitsOf(load).has(Trait::AnyElement) ? LinkKind::Element : LinkKind::Pointer;
    if (load.has(Step::ListLink))
      kind = LinkKind::Node;
    route_.links.push_back({kind, load.name});
    noteMembersAround(load);
  }

  void noteMembersAround(const Step& access) {
    for (const Text member : program_.membersAround(access))
      route_.links.push_back({LinkKind::Member, member});
  }

  Index argumentFor(Index position) {
    const Frame callee = frames_.back();
    frames_.pop_back();
    if (frames_.empty()) {
      route_.root = Route::Root::Argument;
      return 0;
    }
    const Frame& caller = frames_.back();
    const Step& call = caller.function->steps[callee.isOnPath ? caller.step : callee.call];
    const auto arguments = argumentsOf(*caller.function, call);
    if (position >= arguments.size())
      return 0;
    if (arguments[position].name != 0 && !arguments[position].isFunction)
      route_.links.push_back({LinkKind::Member, arguments[position].name});
    return arguments[position].object;
  }

  Index returnedAt(Index step) {
    const Function& caller = *frames_.back().function;
    const std::span<const FunctionId> targets = program_.targetsOf(caller, step);
    if (targets.empty()) {
      route_.links.push_back({LinkKind::Call, caller.steps[step].name});
      return 0;
    }
    frames_.push_back({&program_.function(targets.front()), 0, false, step});
    return frames_.back().function->returnedObject;
  }

  const Program& program_;
  const ControlFlows& flows_;
  std::vector<Frame> frames_;
  Route route_;
  unsigned distance_ = 0;
};

} // namespace

Route routeAlong(const Contexts& contexts, const ControlFlows& flows, const Path& path) {
  return RouteFinder(contexts, flows, path).find();
}

} // namespace lockgap::scan
