#pragma once

#include "analyzer/engines/fuzz/reproducers/reproducer.h"
#include "analyzer/engines/fuzz/search/search.h"

namespace lockgap::fuzz {

/// At worst, all that had been run just before the crash.
Reproducer reduceCrash(Relay& relay, const Mishap& mishap, const std::function<bool()>& hasTime);

/// Whether the programs make a driver without instrumentation crash in the same way.
bool crashesPlainDriver(Relay& plain, const Crash& crash, const std::vector<Program>& programs);

} // namespace lockgap::fuzz
