#include "analyzer/detect/triage.h"

namespace lockgap {
namespace {

std::pair<std::string, std::string> functionAndStruct(const Race& race) {
  return {race.offender->place().function, race.variable.substr(0, race.variable.find('.'))};
}

} // namespace

Triage::Triage(const std::vector<Race>& races, const FieldUse& use) : use_(use) {
  for (const Race& race : races) {
    if (!race.offender->isWrite() && race.hidden == Hidden::No)
      racyReads_[functionAndStruct(race)].insert(race.variable);
  }
}

Conduct Triage::conductOf(const AccessClass& access) const {
  const Site& site = *access.site;
  Conduct conduct{access.isWrite(), Traits(site.traits.begin(), site.traits.end()),
                  use_.traitsIn(site.name, access.place().function, Site::Kind::Read),
                  use_.traitsIn(site.name, access.place().function, Site::Kind::Write)};
  (access.isWrite() ? conduct.ofWrites : conduct.ofReads).merge(Traits(conduct.ofAccess));
  return conduct;
}

void Triage::assess(const Race& race, Finding& finding) const {
  const auto fields = racyReads_.find(functionAndStruct(race));
  assessHarm({conductOf(*race.offender), conductOf(*race.other), use_.isCounter(race.variable),
              use_.isReadUnder(race.variable, race.offender->place().function, finding.missingLock),
              fields != racyReads_.end() && fields->second.size() > 1},
             finding);
}

} // namespace lockgap
