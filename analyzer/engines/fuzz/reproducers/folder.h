#pragma once

#include "analyzer/engines/fuzz/recordings.h"
#include "analyzer/engines/fuzz/reproducers/races.h"
#include "analyzer/engines/fuzz/search/search.h"

namespace lockgap::fuzz {

/// Makes the reproducers of a search that has ended, and writes them.
class ReproducerFolder {
public:
  ReproducerFolder(const StartGuest& start, const Search& search, const Inputs& inputs,
                   std::filesystem::path folder, std::string replayCommand, Seconds time);

  /// Names each file in the report. The harmful races and the crashes get the time first.
  void addTo(Report& report, const Recordings& recordings);

private:
  [[nodiscard]] double timeUsed() const;
  void addToCrashes(Report& report, bool leavesTime);
  std::filesystem::path write(const std::string& name, const std::string& subject,
                              const Reproducer& reproducer, Report& report) const;

  Relay relay_;
  Relay plain_;
  const Search& search_;
  const Inputs& inputs_;
  std::filesystem::path folder_;
  std::string replayCommand_;
  Seconds time_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

} // namespace lockgap::fuzz
