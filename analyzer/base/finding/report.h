#pragma once

#include "analyzer/base/finding/crash.h"
#include "analyzer/base/finding/exploration.h"
#include "analyzer/base/finding/finding.h"
#include "analyzer/base/finding/lock_table.h"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace lockgap {

struct EntryPoint {
  Frame function;
  std::string callback;
};

/// How much of one module ran.
struct Coverage {
  std::string module;
  unsigned functions = 0;
  unsigned functionsRun = 0;
  unsigned accessSites = 0;
  unsigned accessSitesRun = 0;
  unsigned entryPoints = 0;
  std::vector<EntryPoint> neverEntered;
};

/// Where a run could not see. Unlike a loss, it leaves the report complete.
struct BlindSpot {
  static constexpr const char* unknownCallback = "unknown-callback";

  /// Such as `unknown-callback` or `wrong-rule`.
  std::string kind;
  /// The callback, or nothing.
  std::string subject;
  /// One sentence.
  std::string message;

  auto operator<=>(const BlindSpot&) const = default;
};

/// What a revision has changed, apart from the races that it added.
struct Comparison {
  /// As the user named it.
  std::string revision;
  /// The races that it had, and the working tree has not.
  std::vector<Finding> fixed;
  /// Changed lines that touch shared memory, and did not run.
  std::vector<Frame> neverRan;
};

/// A merged report counts as the first of these that had a part in it.
enum class Engine : std::uint8_t { Run, Scan, Explore };

/// All that a command has to say.
struct Report {
  Engine engine = Engine::Run;
  /// The driver or the folders, and the kernel's release. Those of a merged report are joined.
  std::string target;
  std::string kernel;
  /// The command that repeats it, without the options for output.
  std::string command;
  /// Only those to show, the most harmful first.
  std::vector<Finding> findings;
  std::vector<Rule> rules;
  Exploration exploration;
  /// Whoever adds one also says in `incompleteBecause` that it happened.
  std::vector<Crash> crashes;
  std::map<Hidden, unsigned> hidden;
  std::vector<std::string> incompleteBecause;
  std::set<BlindSpot> blindSpots;
  /// Worth knowing, but no gap in the result.
  std::vector<std::string> notes;
  std::vector<Coverage> coverage;
  std::map<std::string, std::uint64_t> stats;
  std::vector<std::filesystem::path> logs;
  std::filesystem::path console;
  /// What the names of source files are relative to, if that is one folder.
  std::filesystem::path sourceRoot;
  /// That folder, from the top of the git checkout that it is in. Empty if it is the top, or in
  /// none.
  std::string folderInRepository;
  /// For baselines. Saved reports do not keep it.
  LockTable lockTable;
  std::optional<Comparison> since;
  /// For `--fail-on harmful`.
  bool failsOnlyOnHarm = false;

  void markIncomplete(std::string reason);
  /// A race that both have becomes one finding, with the stronger evidence.
  void merge(Report other);
  /// Those with one title become one.
  void addCrash(Crash crash);
  /// Of several runs of one module, the report describes the one that reached the most.
  void addCoverage(Coverage module);
  [[nodiscard]] bool isComplete() const { return incompleteBecause.empty(); }
  /// 0 if it was not counted.
  [[nodiscard]] std::uint64_t stat(const std::string& name) const;
  [[nodiscard]] unsigned hiddenCount() const;
  [[nodiscard]] int exitStatus() const;
};

} // namespace lockgap
