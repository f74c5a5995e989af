#include "analyzer/engines/trace/log/limits.h"
#include "test/engines/trace/recording.h"
#include "test/failure.h"

#include <gmock/gmock.h>

namespace lockgap {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Limits, Modules) {
  std::string bytes = logHeader();
  for (std::uint32_t i = 0; i < maxModules; ++i)
    bytes += chunk(LOCKGAP_CHUNK_MODULE, i, "");
  EXPECT_EQ(parseLog(bytes, "run.log").modules.size(), maxModules);
  bytes += chunk(LOCKGAP_CHUNK_MODULE, maxModules, "");
  EXPECT_THAT(failureOf([&] { parseLog(bytes, "run.log"); }),
              HasSubstr("run.log has more than 64 modules"));
}

TEST(Limits, Counters) {
  std::map<std::string, std::string> counters;
  const auto read = [&] {
    parseLog(logHeader() + chunk(LOCKGAP_CHUNK_COUNTERS, 0, properties(counters)), "run.log");
  };
  while (counters.size() < maxCounters)
    counters.emplace("dropped_" + std::to_string(counters.size()), "1");
  EXPECT_EQ(failureOf(read), "no error");
  counters["one_more"] = "1";
  EXPECT_THAT(failureOf(read), HasSubstr("run.log has more than 256 counters"));
}

TEST(Limits, OverlappingFramesEndTheReading) {
  // Each header here finds a trailer's mark where its size says, 60 KB on.
  const std::string empty = chunk(LOCKGAP_CHUNK_RECORDS, UINT32_MAX, "");
  const std::string frame =
      chunk(LOCKGAP_CHUNK_RECORDS, UINT32_MAX, std::string(empty.size() * 2500, 'x'))
          .substr(0, sizeof(lockgap_chunk_header)) +
      empty.substr(sizeof(lockgap_chunk_header));
  const Recording recording = variedRecording();
  std::string bytes = recording.log();
  bytes.resize(bytes.rfind("CNK<"));
  for (int i = 0; i < 5000; ++i)
    bytes += frame;

  const Log log = parseLog(bytes, "run.log");
  EXPECT_EQ(log.records.size(), recording.records.size());
  EXPECT_THAT(log.damage, Contains(HasSubstr("run.log is garbled")));
}

TEST(Limits, ALongOlderLogOnTheDiskIsNotTakenForGarbling) {
  std::string bytes = logHeader(LOCKGAP_LOG_VERSION, 1);
  for (std::uint32_t i = 0; i < 100; ++i)
    bytes += chunk(LOCKGAP_CHUNK_RECORDS, i, std::string(60000, 'x'), 2);
  bytes += chunk(LOCKGAP_CHUNK_COUNTERS, 100, properties({{"accesses", "7"}}), 1);
  EXPECT_EQ(parseLog(bytes, "disk").counters.at("accesses"), 7U);
}

TEST(Limits, RepeatedRecordsAddNothing) {
  Recording recording = variedRecording();
  const Trace once(recording.parsed(), recording.modules());
  std::vector<lockgap_record> records = recording.records;
  for (lockgap_record record : recording.records) {
    records.push_back(record);
    record.id += LOCKGAP_FIELD_MASK + 1;
    records.push_back(record);
  }
  const Trace thrice({.records = records}, recording.modules());
  EXPECT_EQ(thrice.classes().size(), once.classes().size());
  EXPECT_EQ(thrice.paths().size(), once.paths().size());
  EXPECT_EQ(thrice.callbacksOf(*thrice.paths().front().function).size(), 1U);
}

TEST(Limits, PathPairsCountThoseOfTheCallers) {
  constexpr std::uint32_t chains = 101;
  constexpr std::uint32_t depth = 32;
  static_assert(size_t{chains} * (chains - 1) / 2 * depth * depth > maxPathPairs);
  Recording recording;
  std::vector<lockgap_record> records;
  for (std::uint32_t chain = 0; chain < chains; ++chain) {
    // A function's site is two before its access: the callback lies between.
    const std::uint32_t function = recording.run(reads(std::to_string(chain))).site - 2;
    for (std::uint32_t id = (chain * depth) + 1; id <= (chain + 1) * depth; ++id)
      records.push_back(
          {LOCKGAP_RECORD_PATH, id, lockgap_key_of(id % depth == 1 ? 0 : id - 1, function, 0, 0)});
    for (std::uint32_t other = 0; other < chain; ++other)
      records.push_back(
          {LOCKGAP_RECORD_OVERLAP, 0,
           lockgap_key_of(size_t{chain + 1} * depth, size_t{other + 1} * depth, 0, 0)});
  }
  EXPECT_THAT(
      failureOf([&] { const Trace trace({.records = records}, recording.modules(), "run.log"); }),
      HasSubstr("run.log has more than 5000000 pairs of call paths"));
}

TEST(Limits, Findings) {
  Recording recording;
  std::vector<std::uint32_t> classes;
  std::vector<lockgap_record> candidates;
  while (candidates.size() <= maxFindings) {
    const std::uint32_t added = recording.run(writes(std::to_string(classes.size()))).accessClass;
    for (const std::uint32_t other : classes)
      candidates.push_back({LOCKGAP_RECORD_CANDIDATE, 0, lockgap_key_of(other, added, 0, 0)});
    classes.push_back(added);
  }
  recording.records.insert(recording.records.end(), candidates.begin(), candidates.end());
  EXPECT_THAT(failureOf([&] { EXPECT_TRUE(recording.findings().empty()); }),
              HasSubstr("has more than 50000 races"));
}

} // namespace
} // namespace lockgap
