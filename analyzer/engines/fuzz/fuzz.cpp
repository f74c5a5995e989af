#include "analyzer/engines/fuzz/fuzz.h"

#include "analyzer/base/finding/causes.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/engines/fuzz/program_file.h"
#include "analyzer/engines/fuzz/recordings.h"
#include "analyzer/engines/fuzz/reproducers/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockgap::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

/// The search, from its first guest to its last.
class Campaign {
public:
  Campaign(Relay& relay, Search& search, Recordings& recordings, const Advise& advise,
           const Options& options)
      : relay_(relay), search_(search), recordings_(recordings), advise_(advise),
        options_(options) {}

  void run() {
    constexpr Seconds shortestPause{10};
    // Counting the causes means analysing the log, which is to take a fiftieth of the time at most.
    constexpr int pauseFactor = 50;
    Seconds nextNews = shortestPause / 2;
    try {
      while (elapsed() < options_.duration && !relay_.hasGivenUp()) {
        search_.step();
        if (search_.tally().lastGain != std::exchange(lastGain_, search_.tally().lastGain))
          lastGainAt_ = elapsed();
        if (const Seconds now = elapsed(); now > nextNews && now < options_.duration) {
          tellNews();
          store();
          nextNews = now + std::max(shortestPause, (elapsed() - now) * pauseFactor);
        }
      }
    } catch (const Interrupted&) {
      store();
      progress(
          "interrupted; `lockgap analyze` gives the races so far from the logs in " +
          options_.folder.parent_path().string() +
          (options_.corpus.empty() ? "" : ", and the corpus is in " + options_.corpus.string()));
      throw;
    }
    store();
  }

  [[nodiscard]] Seconds elapsed() const { return Clock::now() - began_; }

private:
  /// A race in a callback that has no rule is shown only once it is witnessed.
  [[nodiscard]] std::vector<Unsettled> unsettledAmong(const std::vector<Finding>& findings) const {
    std::vector<Unsettled> unsettled;
    for (const Finding& finding : findings) {
      if (finding.evidence != Evidence::Witnessed &&
          (finding.hidden == Hidden::No || finding.hidden == Hidden::UnknownCallback))
        unsettled.push_back({finding.id(), finding.severity, recordings_.sitesOf(finding)});
    }
    return unsettled;
  }

  void tellNews() {
    Guest* guest = relay_.current();
    recordings_.catchUp(relay_.ended());
    Recorded recorded = recordings_.soFar(true, guest == nullptr ? "" : guest->logSoFar());
    search_.settle(unsettledAmong(recorded.report.findings));
    std::erase_if(recorded.report.findings,
                  [](const Finding& finding) { return finding.hidden != Hidden::No; });
    const Report report = advise_(std::move(recorded));
    unsigned sites = 0;
    unsigned run = 0;
    for (const Coverage& coverage : report.coverage) {
      sites += coverage.accessSites;
      run += coverage.accessSitesRun;
    }
    const double seconds = elapsed().count();
    progress(fmt::format(
        "{:.0f} of {:.0f} s: {:.0f} actions a second, {}% of access sites, {} edges, "
        "{} causes, {} crashes, last gain {:.0f} s ago",
        seconds, options_.duration.count(), static_cast<double>(search_.tally().actions) / seconds,
        100 * run / std::max(1U, sites), search_.corpus().edgeCount(),
        causesOf(report.findings).size(), search_.crashes().size(), seconds - lastGainAt_.count()));
  }

  void store() const {
    if (!options_.corpus.empty())
      replaceFile(
          options_.corpus,
          programsText(search_.programsToStore(),
                       {"The corpus of `lockgap fuzz`: programs that each reach something new."}));
  }

  Relay& relay_;
  Search& search_;
  Recordings& recordings_;
  const Advise& advise_;
  const Options& options_;
  Clock::time_point began_ = Clock::now();
  Seconds lastGain_{0};
  Seconds lastGainAt_{0};
};

void describeSearch(const Search& search, const Driver& driver,
                    const std::vector<Finding>& suspects, Report& report) {
  const Search::Tally& tally = search.tally();
  report.stats["programs"] = tally.programs;
  report.stats["programs_held_back"] = tally.heldBack;
  report.stats["actions"] = tally.actions;
  report.stats["edges"] = search.corpus().edgeCount();
  report.stats["corpus"] = search.corpus().size();
  report.stats["fault_points"] = driver.inputs.faultPoints.size();
  report.stats["fault_points_failed"] = tally.faultsMade.size();
  for (const char* name : {"suspects", "suspects_found", "suspects_witnessed"})
    report.stats[name] = 0;
  for (const Finding& suspect : suspects) {
    if (suspect.hidden != Hidden::No)
      continue;
    const auto isShown = [&](Evidence least) {
      return std::ranges::any_of(report.findings, [&](const Finding& finding) {
        return finding.evidence >= least && finding.includes(suspect);
      });
    };
    ++report.stats["suspects"];
    report.stats["suspects_found"] += isShown(Evidence::Predicted) ? 1 : 0;
    report.stats["suspects_witnessed"] += isShown(Evidence::Witnessed) ? 1 : 0;
  }
  for (const std::string& device : tally.lostDevices)
    report.notes.push_back("some actions made " + device + " go, and the guest was replaced");
}

} // namespace

std::vector<Program> readCorpus(const std::filesystem::path& file) {
  if (is_directory(file) || !is_directory(absolute(file).parent_path()))
    throw Error("cannot keep a corpus in " + file.string(),
                "Give --corpus a file, in a folder that exists.");
  return holdsData(file) ? parsePrograms(readFile(file, limits::actions), file)
                         : std::vector<Program>();
}

Report fuzz(const StartGuest& start, const Driver& driver, const std::vector<Finding>& suspects,
            const Advise& advise, const Options& options) {
  const Inputs& inputs = driver.inputs;
  progress(fmt::format("from the compiler: ioctls {}, attributes {}, constants {}, keywords {}, "
                       "calls that may fail {}",
                       inputs.ioctls.size(), inputs.attributes.size(),
                       inputs.vocabulary.constants.size(), inputs.vocabulary.keywords.size(),
                       inputs.faultPoints.size()));
  Relay relay(start, Purpose::Search);
  Guest* first = relay.guest();
  Search search(relay, driver, first == nullptr ? std::vector<Offer>() : first->offers(), suspects,
                options.stored, options.search);
  Recordings recordings;
  Campaign campaign(relay, search, recordings, advise, options);
  if (!options.stored.empty())
    progress(fmt::format("starting from the {} programs of {}", options.stored.size(),
                         options.corpus.string()));
  campaign.run();
  const Seconds searched = campaign.elapsed();
  const bool endedEarly = relay.hasGivenUp();
  const std::vector<Boot> boots = relay.finish(true);
  recordings.catchUp(boots);

  Report report = advise(recordings.soFar(options.all));
  describeSearch(search, driver, suspects, report);
  report.stats["guests"] = boots.size();
  report.stats["searched_ms"] = std::chrono::round<std::chrono::milliseconds>(searched).count();
  if (endedEarly)
    report.markIncomplete("the search ended early, as no guest came as far as its first action");
  ReproducerFolder folder(start, search, inputs, options.folder, options.replayCommand,
                          options.reducingTime);
  folder.addTo(report, recordings);
  return report;
}

} // namespace lockgap::fuzz
