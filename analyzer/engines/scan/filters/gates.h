#pragma once

#include "analyzer/engines/scan/filters/control_flow.h"
#include "analyzer/engines/scan/paths.h"

namespace lockgap::scan {

/// A test of a field, which a call path must pass on the way to its access.
struct Gate {
  Text field = 0;
  NodeId node = 0;
  /// The read, or the call that makes it.
  Index step = 0;
  /// The condition that must hold, and what stands for the read or the call in it.
  Index condition = 0;
  Index value = 0;
  /// The read itself, and its function.
  const Step* read = nullptr;
  const Function* reader = nullptr;
  /// For a read in a callee: what stands for it there.
  Index readersValue = 0;
  /// The path may also get by on another condition.
  bool hasAlternative = false;
};

/// Finds the flags and the states by which one path lets another in, or keeps it out.
class Gates {
public:
  enum class When : std::uint8_t { Before, After };
  /// What a path's writes to its field do to a gate.
  struct Turning {
    bool opens = false;
    bool closes = false;
    /// With a value that is not known.
    bool changes = false;
  };

  Gates(const Contexts& contexts, const ControlFlows& flows)
      : contexts_(contexts), program_(contexts.program()), flows_(flows) {}

  [[nodiscard]] std::vector<Gate> along(const Path& path) const;
  /// By the writes that the path makes before its access, or after it.
  [[nodiscard]] Turning turningOf(const Gate& gate, const Path& path, When when) const;
  /// Whether no value of their field passes both.
  [[nodiscard]] bool exclude(const Gate& one, const Gate& other) const;

private:
  /// By field: a step of the function, and the write that it makes itself or in a callee.
  using Writes = std::multimap<Text, std::pair<Index, const Step*>>;

  void addGatesOfCall(Gate gate, const Function& caller, std::vector<Gate>& gates) const;
  [[nodiscard]] std::optional<bool> passes(const Gate& gate, Known value) const;
  [[nodiscard]] std::optional<bool> passesAfter(const Gate& gate, const Step& write) const;
  [[nodiscard]] const Writes& writesOf(const Function& function) const;

  const Contexts& contexts_;
  const Program& program_;
  const ControlFlows& flows_;
  mutable std::unordered_map<const Function*, Writes> writes_;
};

} // namespace lockgap::scan
