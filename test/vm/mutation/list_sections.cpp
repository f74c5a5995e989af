// Prints the critical sections of a recorded run that matter: line, lock and field.
//
// A section matters if it touched a field that a section of the same lock also touched, one of them
// writing, with no other lock in common, from entry points that were seen running at the same time.

#include "analyzer/engines/trace/analyze.h"

#include <algorithm>
#include <iostream>
#include <set>
#include <span>

namespace lockgap {
namespace {

bool isOnlyLockInCommon(const Hold& lock, const AccessClass& a, const AccessClass& b) {
  const auto otherHolds = [&](const Hold& mine) {
    return std::ranges::any_of(b.locks, [&](const Hold& theirs) {
      return *mine.name == *theirs.name && !(mine.isShared && theirs.isShared);
    });
  };
  return otherHolds(lock) && std::ranges::count_if(a.locks, otherHolds) == 1;
}

void listSections(const std::filesystem::path& path) {
  const AnalyzedLog analyzed(path);
  const Trace& trace = analyzed.trace;

  std::set<std::tuple<unsigned, std::string, std::string>> sections;
  for (const AccessClass& a : trace.classes()) {
    for (const AccessClass& b : trace.classes()) {
      if (*a.field != *b.field || !(a.isWrite() || b.isWrite()) || a.site->has(Trait::Statistics) ||
          !trace.overlapped(a.path->root(), b.path->root()))
        continue;
      for (const Hold& lock : a.locks) {
        if (!lock.site->frames.empty() && isOnlyLockInCommon(lock, a, b))
          sections.emplace(lock.site->frames.front().line, *lock.name, *a.field);
      }
    }
  }
  for (const auto& [line, lock, field] : sections)
    std::cout << line << ' ' << lock << ' ' << field << '\n';
}

} // namespace
} // namespace lockgap

int main(int count, char** arguments) try {
  for (const char* log : std::span(arguments, count).subspan(1))
    lockgap::listSections(log);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
