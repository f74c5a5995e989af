#pragma once

#include "analyzer/engines/explore/exits.h"
#include "analyzer/engines/explore/explore.h"
#include "analyzer/engines/explore/pairs.h"
#include "analyzer/engines/explore/search/search.h"

namespace lockgap::explore {

/// Makes a report of the executions that it is shown, each as it ends.
class Results final : public MemoryModel::ReorderingListener {
public:
  Results(const Options& options, Model model, const Machine& machine);

  void mayOvertake(const Deed& store, const Deed& later) override {
    reorderable_.add(store, later);
  }
  void noteRace(const Event& earlier, const Event& later);
  [[nodiscard]] size_t pairCount() const {
    return races_.size() + reorderable_.size() + atomicLoads_.size();
  }
  /// To be called at the end of every execution, even a void one: it finds the lines of new pairs
  /// and loops.
  void locate();

  [[nodiscard]] Verdict verdictOn(Ending ending, const MemoryModel& memory) const;
  /// Whether it would add nothing to the report but to the count of executions.
  [[nodiscard]] bool isRoutine(const Verdict& verdict) const;
  /// False if the search is to stop.
  bool take(const Verdict& verdict, Ending ending, const MemoryModel& memory);
  /// For a search that starts again.
  void resetCounts();

  [[nodiscard]] size_t failureCount() const { return report_.exploration.failures.size(); }
  [[nodiscard]] unsigned cutCount() const { return cut_; }
  /// Where that thread is, in the program's own code.
  [[nodiscard]] std::string placeOf(ThreadId thread, Address code) const;
  Report& report() { return report_; }
  Report finish();

private:
  void noteFailure(const Verdict& verdict, const MemoryModel& memory);
  void addFailure(ScheduledFailure found);
  [[nodiscard]] ScheduledFailure scheduled(const Verdict& verdict, const MemoryModel& memory) const;
  [[nodiscard]] std::filesystem::path saveSchedule(const std::string& text, bool isFirst) const;
  void concludeExits();
  void noteLoops();

  const Options& options_;
  const Machine& machine_;
  Symbols symbols_;
  Report report_;
  PairSet races_;
  PairSet reorderable_;
  std::set<std::pair<Address, Address>> atomicLoads_;
  std::map<std::tuple<Verdict::Kind, Address, std::uint32_t>, size_t> failureNumbers_;
  /// For each counted loop, the place in the program's own code.
  std::map<Address, Address> loops_;
  size_t loopLessons_ = 0;
  ExitStatuses exits_;
  unsigned cut_ = 0;
  bool hasWritten_ = false;
  bool readsClock_ = false;
};

} // namespace lockgap::explore
