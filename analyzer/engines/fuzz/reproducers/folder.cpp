#include "analyzer/engines/fuzz/reproducers/folder.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/fuzz/program_file.h"
#include "analyzer/engines/fuzz/reproducers/crashes.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap::fuzz {
namespace {

std::string fileNameFor(const std::string& kind, const std::string& title) {
  return kind + "-" + Fingerprint().add(title).add(kind).hex().substr(0, 8);
}

} // namespace

ReproducerFolder::ReproducerFolder(const StartGuest& start, const Search& search,
                                   const Inputs& inputs, std::filesystem::path folder,
                                   std::string replayCommand, Seconds time)
    : relay_(start, Purpose::Reproduce), plain_(start, Purpose::Plain), search_(search),
      inputs_(inputs), folder_(std::move(folder)), replayCommand_(std::move(replayCommand)),
      time_(time) {}

double ReproducerFolder::timeUsed() const {
  return relay_.hasGivenUp() || time_.count() == 0
             ? 1
             : (std::chrono::steady_clock::now() - began_) / time_;
}

std::filesystem::path ReproducerFolder::write(const std::string& name, const std::string& subject,
                                              const Reproducer& reproducer, Report& report) const {
  std::filesystem::path file = folder_ / (name + ".toml");
  std::vector<std::string> heading{subject, replayCommand_ + " " + shellQuote(file)};
  if (!reproducer.isConfirmed)
    heading.emplace_back("These actions are not cut down, and have not been seen to repeat it.");
  std::vector<Program> programs = reproducer.programs;
  for (Program& program : programs)
    std::ranges::stable_sort(program, {}, [](const Action& action) {
      return std::pair(action.verb != Verb::Fail, action.task);
    });
  writeFile(file, programsText(programs, heading, std::bind_front(&Inputs::describe, &inputs_)));
  ++report.stats["reproducers"];
  report.stats["reproducers_confirmed"] += reproducer.isConfirmed ? 1 : 0;
  return file;
}

void ReproducerFolder::addToCrashes(Report& report, bool leavesTime) {
  size_t left = search_.crashes().size();
  for (Crash& crash : report.crashes) {
    // It may have come while the driver loaded or unloaded.
    const auto mishap = search_.crashes().find(crash.title);
    if (mishap == search_.crashes().end())
      continue;
    // Each gets an equal share, and so do the races that are left.
    const double limit =
        timeUsed() + (1 - timeUsed()) / static_cast<double>(left-- + (leavesTime ? 1 : 0));
    const Reproducer reproducer =
        reduceCrash(relay_, mishap->second, [&] { return timeUsed() < limit; });
    crash.reproducer = write(fileNameFor("crash", crash.title), crash.title, reproducer, report);
    plain_.freshen();
    if (reproducer.isConfirmed && plain_.guest() != nullptr)
      crash.hasPlainDriverToo = crashesPlainDriver(plain_, crash, reproducer.programs);
  }
  plain_.finish(false);
}

void ReproducerFolder::addTo(Report& report, const Recordings& recordings) {
  std::vector<Finding*> findings;
  std::vector<RaceGoal> goals;
  for (Finding& finding : report.findings) {
    const std::set<SitePair> sites = recordings.sitesOf(finding);
    if (finding.hidden == Hidden::No && !sites.empty()) {
      findings.push_back(&finding);
      goals.push_back({sites, search_.aims().leadsTo(sites)});
    }
  }
  report.stats["reproducers"] = report.stats["reproducers_confirmed"] = 0;
  if (time_.count() > 0 && !(goals.empty() && search_.crashes().empty()))
    progress(fmt::format("cutting down the actions for {} races and {} crashes ({:.0f} s at most)",
                         goals.size(), search_.crashes().size(), time_.count()));

  RaceReducer races(relay_, goals, [this] { return timeUsed(); });
  races.reduceQuickly(search_.crashes().empty() ? 0.75 : 0.5);
  addToCrashes(report, !std::ranges::all_of(races.results(), &Reproducer::isConfirmed));
  races.reduceSlowly(search_.corpus().programs());
  relay_.finish(false);

  for (size_t index = 0; const Reproducer& reproducer : races.results()) {
    Finding& finding = *findings[index++];
    const auto& [one, other] = finding.accesses;
    finding.isReproducerConfirmed = reproducer.isConfirmed;
    finding.reproducer =
        write(finding.id(),
              fmt::format("The race on {} between {}() and {}().", finding.variable,
                          one.place().function, other.place().function),
              reproducer, report);
  }
  for (const auto& [effect, mishap] : search_.stoppages()) {
    const std::filesystem::path file = write(
        fileNameFor("stoppage", effect), "These actions " + effect + ".", {mishap.recent}, report);
    report.notes.push_back("the actions that " + effect + " are in " + file.string());
  }
}

} // namespace lockgap::fuzz
