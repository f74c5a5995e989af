#include "analyzer/engines/fuzz/relay.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/progress.h"

namespace lockgap::fuzz {

void Relay::startOne() {
  guest_ = start_(purpose_);
  isFresh_ = true;
  if (!guest_->isWell())
    end(false);
}

Guest* Relay::guest() {
  while (!guest_ && !hasGivenUp()) {
    try {
      startOne();
    } catch (const Error& error) {
      // What earlier guests have found must not be lost with this one.
      if (purpose_ == Purpose::Search && ended_.empty())
        throw;
      progress(std::string("a guest did not start: ") + error.what());
      guest_.reset();
    }
    failedStarts_ = guest_ ? 0 : failedStarts_ + 1;
  }
  return guest_.get();
}

Outcome Relay::run(const Trial& trial) {
  if (guest() == nullptr)
    return {.fate = Outcome::Fate::Dead,
            .results = std::vector<ActionResult>(trial.program.size())};
  isFresh_ = false;
  Outcome outcome = guest_->run(trial);
  if (outcome.fate != Outcome::Fate::Well)
    end(false);
  return outcome;
}

Outcome Relay::runAfter(const std::vector<Program>& programs, const Trial& trial) {
  Outcome last;
  for (size_t index = 0; index <= programs.size() && last.fate == Outcome::Fate::Well; ++index) {
    const Outcome before = std::move(last);
    last = run(index == programs.size() ? trial : Trial{programs[index]});
    last.crashes.insert(last.crashes.begin(), before.crashes.begin(), before.crashes.end());
    last.time += before.time;
  }
  return last;
}

void Relay::freshen() {
  if (!isFresh_)
    end(false);
}

std::vector<Boot> Relay::finish(bool unloads) {
  end(unloads);
  return std::move(ended_);
}

void Relay::end(bool unloads) {
  if (guest_)
    ended_.push_back(guest_->end(unloads));
  guest_.reset();
}

} // namespace lockgap::fuzz
