#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace lockgap {

/// A place in a binary. Only the module and the offset are always known.
struct CodePlace {
  std::string module;
  std::uint64_t offset = 0;
  std::string function;
  std::string file;
  unsigned line = 0;
  /// The one at the offset. The function and line may be those of an inlined function, or a caller.
  std::string symbol;

  /// Such as `worker dekker.c:14`, or `dekker+0x11a9`.
  [[nodiscard]] std::string text() const;
};

/// One row of an interleaving.
struct InterleavingStep {
  unsigned thread = 0;
  /// Such as `load`, `store`, `flush` or `lock`.
  std::string action;
  std::string variable;
  std::string value;
  CodePlace place;
  /// A store that others could not see yet while its thread went on, or its late arrival.
  bool isDelayed = false;

  /// Such as `store x = 1 (delayed)`.
  [[nodiscard]] std::string text() const;
};

/// An execution that went wrong.
struct Failure {
  enum class Kind : std::uint8_t { Assertion, Crash, Deadlock, ExitStatus };
  Kind kind = Kind::Assertion;
  std::string message;
  unsigned thread = 0;
  CodePlace place;
  std::vector<InterleavingStep> steps;
  /// What the program had printed by then.
  std::string output;
  /// For --replay.
  std::filesystem::path schedule;
  /// How many executions failed in this way.
  std::uint64_t executions = 1;

  [[nodiscard]] std::string id() const;
};

/// Two accesses that race, or that the memory model lets change places.
struct AccessPair {
  struct Side {
    bool isWrite = false;
    unsigned thread = 0;
    std::string variable;
    CodePlace place;

    /// Such as `write of x at worker dekker.c:14`.
    [[nodiscard]] std::string text() const;
  };
  std::array<Side, 2> sides;

  [[nodiscard]] std::string id() const;
};

/// What `explore` has to say.
struct Exploration {
  std::string model;
  std::vector<Failure> failures;
  std::vector<AccessPair> races;
  std::vector<AccessPair> reorderable;
  bool racesAreFindings = false;

  [[nodiscard]] bool tookPlace() const { return !model.empty(); }
  void merge(Exploration other);
};

std::string_view nameOf(Failure::Kind kind);

} // namespace lockgap
