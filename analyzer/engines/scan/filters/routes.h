#pragma once

#include "analyzer/engines/scan/filters/control_flow.h"
#include "analyzer/engines/scan/paths.h"

namespace lockgap::scan {

/// How a call path has come by the object that it accesses.
struct Route {
  struct Link {
    enum class Kind : std::uint8_t {
      /// It is embedded in the next one.
      Member,
      Pointer,
      /// An array has it, or a pointer to it, at an index that varies.
      Element,
      /// It is on a list or in a tree.
      Node,
      /// A function of the kernel has returned it.
      Call,
    };
    Kind kind = Kind::Pointer;
    /// The member or the function. 0 if it is not known.
    Text name = 0;
  };
  enum class Root : std::uint8_t { Unknown, Argument, Global, New };

  /// A function's own name for one of the objects on the route.
  struct Stop {
    const Function* function = nullptr;
    Index object = 0;
    /// Where the path goes on. Nothing for a function that has returned the object.
    std::optional<Index> step;
    /// How many pointers it is from the accessed one.
    unsigned distance = 0;
  };

  /// From the object outwards.
  std::vector<Link> links;
  Root root = Root::Unknown;
  std::vector<Stop> stops;

  /// The first links: the members that the object is embedded in.
  [[nodiscard]] std::span<const Link> members() const {
    return {links.begin(), std::ranges::find_if(links, [](const Link& link) {
              return link.kind != Link::Kind::Member;
            })};
  }
};

Route routeAlong(const Contexts& contexts, const ControlFlows& flows, const Path& path);

} // namespace lockgap::scan
