#include "analyzer/engines/fuzz/reproducers/replay.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/engines/fuzz/program_file.h"
#include "analyzer/engines/fuzz/reproducers/reproducer.h"

#include <algorithm>
#include <set>

namespace lockgap::fuzz {
namespace {

/// A replay that lacks what it names would otherwise look clean.
std::set<std::string> whatIsMissing(const std::vector<Program>& programs, const Driver& driver,
                                    const std::vector<Offer>& offers) {
  std::set<std::string> known{""};
  for (const Offer& offer : offers) {
    if (offer.kind == Offer::Kind::Step)
      known.insert(offer.detail + " on " + offer.path);
    else
      known.insert(offer.kind == Offer::Kind::Script ? offer.detail : offer.path);
  }
  for (const auto& [id, name] : driver.inputs.faultPoints)
    known.insert(name);
  std::set<std::string> missing;
  for (const Program& program : programs) {
    for (const Action& action : program) {
      const std::string name = action.verb == Verb::Step ? action.text + " on " + action.file
                               : action.file.empty()     ? action.text
                                                         : action.file;
      // A plain driver does not list its fault points.
      if (!known.contains(name) && (action.verb != Verb::Fail || !driver.summaries.empty()))
        missing.insert(name);
    }
  }
  return missing;
}

} // namespace

std::vector<Program> readReproducer(const std::filesystem::path& file) {
  std::vector<Program> programs = parsePrograms(readFile(file, limits::actions), file);
  std::erase(programs, Program());
  if (programs.empty())
    throw Error(file.string() + " has no actions",
                "Give --replay a file that a report of `lockgap fuzz` names.");
  return programs;
}

Boot replay(Guest& guest, const std::vector<Program>& programs, const Driver& driver,
            Seconds duration) {
  const std::set<std::string> missing =
      guest.isWell() ? whatIsMissing(programs, driver, guest.offers()) : std::set<std::string>();
  std::string lost;
  Seconds spent{0};
  for (unsigned round = 0; guest.isWell() && spent < duration; ++round) {
    for (const Program& program : programs) {
      const Outcome outcome =
          guest.run(replayTrial(program, &program == &programs.back() ? round : 0));
      spent += outcome.time;
      lost = outcome.fate == Outcome::Fate::LostDevice ? outcome.trouble : "";
      if (!guest.isWell())
        break;
    }
  }
  Boot boot = guest.end(true);
  for (const std::string& name : missing)
    boot.problems.push_back("the actions use " + name +
                            ", which this driver and guest do not have");
  if (!lost.empty())
    boot.notes.push_back("the replay ended early, as " + lost + " had gone");
  return boot;
}

} // namespace lockgap::fuzz
