#pragma once

#include "analyzer/engines/explore/search/memory_model.h"

#include <set>
#include <string>

namespace lockgap::explore {

/// What every version begins with.
inline constexpr std::string_view scheduleSignature = "lockgap schedule ";

/// All that is needed to repeat one execution. docs/formats.md describes its text.
struct Schedule {
  struct Turn {
    enum class Kind : std::uint8_t { Run, Flush, TimeOut };
    Kind kind = Kind::Run;
    ThreadId thread = 0;
    /// Of the operation, and the value that it found. They show when a replay goes another way.
    Address code = 0;
    Address address = 0;
    std::uint64_t value = 0;

    static Turn of(const Event& event);
    bool operator==(const Turn&) const = default;
  };

  Model model = Model::Tso;
  unsigned version = 2;
  /// What the search went by, as each changes which steps the threads take.
  unsigned spuriousWakeUps = 0;
  unsigned storingRounds = 1;
  /// From thread 1 on: its parent, and which of its children it is.
  std::vector<std::pair<ThreadId, unsigned>> lineages;
  std::set<Address> sharedWords;
  std::set<Address> exactLoops;
  std::vector<Turn> turns;

  bool operator==(const Schedule&) const = default;
};

std::string textOf(const Schedule& schedule);
/// `name` is for errors.
Schedule parseSchedule(const std::string& text, const std::string& name);

std::string_view nameOf(Model model);
std::optional<Model> modelNamed(std::string_view name);

} // namespace lockgap::explore
