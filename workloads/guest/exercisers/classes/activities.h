#pragma once

#include "classes/sessions.h"
#include "common/crew.h"

#include <map>

namespace lockgap::guest {

/// One way of using the devices of one kind.
struct Activity {
  std::string kind;
  /// Reproducers name it.
  std::string name;
  std::size_t (*session)(const Target&);
  int threads;
  Clock::duration rest;
  /// Whether a device that moves nothing is broken, and not merely idle.
  bool mustMove = false;
};

/// Those of the classes that are there. The nodes of any other class are at least opened.
std::vector<Activity> activitiesFor(const std::map<std::string, std::vector<Target>>& devices);

} // namespace lockgap::guest
