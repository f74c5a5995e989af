#pragma once

#include "analyzer/base/finding/triage.h"
#include "analyzer/engines/trace/detect/trace.h"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace lockgap {

/// How the whole driver treats each field: which locks it holds, and what it does with the value.
class FieldIndex {
public:
  explicit FieldIndex(const Trace& trace);

  [[nodiscard]] std::optional<Guard> guardOf(const std::string& field) const;
  /// At how many of the field's sites that ran the lock was held.
  [[nodiscard]] unsigned sitesUnder(const std::string& field, const std::string& lock) const;
  /// What all its sites do with it, whether they ran or not. Functions are known by their names.
  [[nodiscard]] const FieldUsage<std::string>& usageOf(const std::string& field) const {
    return useOf(field).usage;
  }
  /// Whether the function of that read has a later one, which ran under the lock.
  [[nodiscard]] bool isReadAgainUnder(const std::string& field, const Frame& read,
                                      const std::string& lock) const;

private:
  struct LockUse {
    std::set<Frame> sites;
    std::set<Frame> reads;
    bool isDrivers = false;
  };
  struct Use {
    FieldUsage<std::string> usage;
    std::set<Frame> sitesRun;
    std::map<std::string, LockUse> locks;
  };

  void noteUsage(const std::string& field, const Site& site);
  [[nodiscard]] const Use& useOf(const std::string& field) const;

  std::map<std::string, Use> fields_;
};

} // namespace lockgap
