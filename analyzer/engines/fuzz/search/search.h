#pragma once

#include "analyzer/engines/fuzz/input/hints.h"
#include "analyzer/engines/fuzz/input/mutation.h"
#include "analyzer/engines/fuzz/relay.h"
#include "analyzer/engines/fuzz/search/frontier.h"
#include "analyzer/engines/fuzz/search/quarantine.h"
#include "analyzer/engines/fuzz/search/witnesses.h"

namespace lockgap::fuzz {

/// A crash or a stoppage, with what had been run just before.
struct Mishap {
  Crash crash;
  /// The last is the one in which it happened.
  std::vector<Program> recent;
  /// Of that one: the actions that had not returned, and those that prepare them.
  Program running;
  /// Those before the recent ones, in the same guest. One may have left the state that it takes.
  std::vector<Program> earlier;
};

/// Chooses programs, runs them, and learns from what they show.
class Search {
public:
  struct Options {
    std::uint64_t seed = 1;
    /// Without guidance, nothing that the driver does has any bearing on the next program.
    bool isGuided = true;
  };

  struct Tally {
    std::uint64_t programs = 0;
    std::uint64_t actions = 0;
    /// What the trials took, with what failed guests have cost.
    Seconds time{0};
    Seconds lastGain{0};
    std::set<std::uint32_t> sites;
    std::set<std::uint32_t> faultsMade;
    std::set<std::string> lostDevices;
    /// Programs that were not run, as they were like one that had cost a guest.
    std::uint64_t heldBack = 0;
  };

  /// `stored` is the corpus of an earlier search.
  Search(Relay& relay, const Driver& driver, const std::vector<Offer>& offers,
         const std::vector<Finding>& suspects, const std::vector<Program>& stored, Options options);

  /// One program, and a few more if it has shown something new.
  void step();
  /// The findings that are to be stalled from now on.
  void settle(std::vector<Unsettled> findings) { witnesses_.take(std::move(findings)); }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] const Corpus& corpus() const { return corpus_; }
  [[nodiscard]] const Aims& aims() const { return aims_; }
  /// With the stored programs that have not had their turn.
  [[nodiscard]] std::vector<Program> programsToStore() const;
  /// The first of each title.
  [[nodiscard]] const std::map<std::string, Mishap>& crashes() const { return crashes_; }
  /// Guests that were lost without a crash, by what the actions did, in words.
  [[nodiscard]] const std::map<std::string, Mishap>& stoppages() const { return stoppages_; }

private:
  enum class Strategy : std::uint8_t {
    Resume,
    Sweep,
    Survey,
    Fault,
    Hint,
    Aim,
    Witness,
    Mutate,
    Fresh
  };

  /// A program that has shown new features.
  struct Gain {
    Program program;
    Outcome outcome;
    Features features;
  };

  /// An entry of the corpus that is to run a second time.
  struct Revisit {
    size_t entry = 0;
    /// Only new edges bring comparisons and fault points that are worth noting.
    bool hasEdges = false;
  };

  [[nodiscard]] bool hasWork(Strategy strategy) const;
  Strategy chooseStrategy() const;
  void follow(Strategy strategy);
  void sweep();
  Outcome survey(const Program& program);
  void revisit(Revisit visit);
  void mutate();
  Outcome run(const Trial& trial);
  void noteMishaps(const Program& program, const Outcome& outcome);
  void admit(Gain gain, bool trims);
  void splitOffQuickPart(Gain& gain);
  size_t enter(const Program& program, const Outcome& outcome, double merit);
  void followUp(size_t entry, const Outcome& outcome);

  Relay& relay_;
  const Driver& driver_;
  bool isGuided_;
  Random random_;
  Repertoire repertoire_;
  Composer composer_;
  Hints hints_;
  Corpus corpus_;
  Aims aims_;
  Frontier frontier_{driver_, aims_.suspected()};
  Quarantine quarantine_;
  Witnesses witnesses_{aims_};
  std::array<Account, static_cast<size_t>(Strategy::Fresh) + 1> strategies_;

  bool hasUntried_ = true;
  std::deque<Program> stored_;
  /// Each by what it is expected to cost, so that the quickest come first.
  std::multimap<Seconds, Revisit> toSurvey_;
  std::multimap<Seconds, Program> faulty_;
  std::multimap<Seconds, Program> hinted_;
  std::deque<Gain> gains_;
  /// The calling contexts in which each point has been given a fault.
  std::map<std::uint32_t, std::set<std::uint64_t>> faultContexts_;

  /// The last programs of this guest.
  std::deque<Program> history_;
  Seconds guestBegan_{0};
  Tally tally_;
  std::map<std::string, Mishap> crashes_;
  std::map<std::string, Mishap> stoppages_;
};

} // namespace lockgap::fuzz
