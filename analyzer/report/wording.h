#pragma once

#include "analyzer/base/finding/causes.h"
#include "analyzer/base/finding/report.h"

#include <cstdint>
#include <string>

/// What the reports for people have in common.
namespace lockgap {

/// Of a report in a terminal.
constexpr size_t textWidth = 100;

/// Such as "1 race" or "2 races".
std::string counted(std::uint64_t count, std::string_view noun);

std::string position(const Frame& frame);
/// Without the file's folders.
std::string shortPosition(const Frame& frame);
std::string_view meaningOf(Evidence evidence);
/// Each completes "holds ...". Never empty.
std::vector<std::string> locksOf(const Access& access);
/// With all unknown callbacks in one.
std::vector<std::string> blindSpotLines(const Report& report);

// What a report comes to, in a sentence: for `run` and `scan`, for `explore`, and for all its
// parts.
std::string verdictOnRaces(const Report& report);
std::string verdictOnExecutions(const Report& report);
std::string verdictOf(const Report& report);

/// Such as "stack-dump, 3 times: stack dump in e100_poll".
std::string headlineOf(const Crash& crash);

/// Such as "e100 on Linux 6.1.0-40-amd64". Empty if the report does not say.
std::string subjectOf(const Report& report);
/// Such as "nic.flags in e100_watchdog()", or "14 fields in e100_get_ethtool_stats()".
std::string titleOf(const Cause& cause);
/// Such as "2 harmful, 1 unclear and 13 benign".
std::string tallyOf(const std::vector<Cause>& causes);
/// A sentence: the advice, or why there is none.
std::string adviceOn(const Finding& finding);
/// A clause, as a sentence.
std::string sentenceOf(std::string clause);
/// What the outermost function is, such as "a timer" or "net_device_ops.ndo_open". Empty if
/// unknown.
std::string entryOf(const Access& access);
/// What was left out, and what --since found besides.
std::vector<std::string> asidesOf(const Report& report);

/// The race in one sentence.
std::string headlineOf(const Finding& finding);
/// The missing lock, unless the offender holds it in a way that does not help.
std::string lockLackedBy(const Finding& finding);
/// It must have one.
std::string reproducerOf(const Finding& finding);
/// What else there is to know about it.
std::vector<std::string> remarksOn(const Finding& finding);
std::vector<std::string> remarksOn(const Crash& crash);

} // namespace lockgap
