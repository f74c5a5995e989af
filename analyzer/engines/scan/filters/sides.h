#pragma once

#include "analyzer/engines/scan/filters/controls.h"
#include "analyzer/engines/scan/filters/gates.h"
#include "analyzer/engines/scan/filters/routes.h"

namespace lockgap::scan {

/// One access on one call path, with what the filters ask about it.
struct Side {
  Use use;
  Path path;
  const Entry* entry = nullptr;
  Route route;
  std::vector<Gate> gates;
  /// What the path does before the access, and after it.
  Control before;
  Control after;

  /// The path initialises a lock in the field's struct.
  bool isInitialising = false;
  /// It is one of many plain stores to the object by its function.
  bool fillsObject = false;
  /// The path goes on to free the object, or else the one that points to it.
  bool freesObject = false;
  bool freesHolder = false;
  bool hasLastReference = false;
  /// The path has taken the object off a list, or goes on to put it on one.
  bool hasUnlinked = false;
  bool linksLater = false;
  /// The path has a call through a pointer that each object sets for itself, to one of several,
  /// and other entries make that call too.
  bool hasOpenCall = false;
  /// The tables of operations that it has gone through, each by its struct.
  std::map<std::string_view, Text> tables;
  /// Z3's answer, once it has been asked.
  mutable std::optional<bool> isFeasible;
};

class Sides {
public:
  explicit Sides(const Contexts& contexts)
      : contexts_(contexts), program_(contexts.program()), gates_(contexts, flows_),
        controls_(program_, flows_) {}

  [[nodiscard]] Side along(const Use& use, Path path) const;
  [[nodiscard]] const Gates& gates() const { return gates_; }
  [[nodiscard]] bool precedes(const Function& function, Index first, Index second) const {
    return flows_.of(function).precedes(first, second);
  }

private:
  /// The steps of a function that do one thing or another to an object, themselves or in a callee.
  struct Handling {
    std::vector<Index> frees;
    std::vector<Index> unlinks;
    std::vector<Index> links;
    std::set<Text> stored;
  };

  [[nodiscard]] const Handling& handlingOf(const Function& function, Index object) const;
  void addCall(const Function& function, Index step, Index object, Handling& handling) const;
  void noteHandling(Side& side) const;
  void noteCalls(Side& side) const;

  const Contexts& contexts_;
  const Program& program_;
  ControlFlows flows_;
  Gates gates_;
  Controls controls_;
  mutable std::map<std::pair<const Function*, Index>, Handling> handlings_;
};

} // namespace lockgap::scan
