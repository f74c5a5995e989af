#include "analyzer/base/support/text.h"
#include "test/engines/trace/recording.h"
#include "test/failure.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSubsetOf;

constexpr size_t headerSize = sizeof(lockgap_log_header);
constexpr size_t trailerSize = sizeof(lockgap_chunk_trailer);
constexpr size_t recordChunkSize =
    sizeof(lockgap_chunk_header) + sizeof(lockgap_record) + trailerSize;

std::vector<std::uint64_t> keysOf(const std::vector<lockgap_record>& records) {
  std::vector<std::uint64_t> keys;
  keys.reserve(records.size());
  for (const lockgap_record& record : records)
    keys.push_back(record.key);
  return keys;
}

class LogReader : public testing::Test {
protected:
  [[nodiscard]] std::set<std::string> idsIn(const std::vector<lockgap_record>& records) const {
    std::set<std::string> ids;
    for (const Detection& detection : detectRaces(Trace({.records = records}, modules)))
      ids.insert(detection.finding.id());
    return ids;
  }

  Recording recording = variedRecording();
  std::vector<TracedModule> modules = recording.modules();
  std::string bytes = recording.log();
  size_t firstRecordChunk = bytes.find("CNK<", headerSize + 1);
  std::set<std::string> allIds = idsIn(recording.records);
};

TEST_F(LogReader, ReadsAWholeLog) {
  const Log log = parseLog(bytes, "run.log");
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(keysOf(log.records), keysOf(recording.records));
  EXPECT_EQ(log.counters.at("accesses"), 1000U);
  EXPECT_EQ(log.bytes, bytes.size());
  ASSERT_EQ(log.modules.size(), 1U);
  EXPECT_EQ(log.modules[0].name, "my_nic");
  EXPECT_EQ(log.modules[0].buildId, recording.unitHash);
  EXPECT_EQ(log.modules[0].firstSite, 1U);
  EXPECT_EQ(allIds.size(), 3U);
}

TEST_F(LogReader, ChecksumsAsTheKernelDoes) {
  EXPECT_EQ(crc32Of("123456789"), 0xcbf43926);
}

TEST_F(LogReader, SkipsUnknownChunksAndKeepsTheLastCounters) {
  const Log log = parseLog(logHeader() + chunk(LOCKGAP_CHUNK_COUNTERS, 0, "accesses\0"s + "1") +
                               chunk(99, 1, "from the future") +
                               chunk(LOCKGAP_CHUNK_COUNTERS, 2, "accesses\0"s + "2") +
                               chunk(LOCKGAP_CHUNK_CLOSE, 3, ""),
                           "run.log");
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(log.counters.at("accesses"), 2U);
}

TEST_F(LogReader, IgnoresWhatFollowsTheEndOnADisk) {
  const Log log = parseLog(bytes + chunk(LOCKGAP_CHUNK_RECORDS, 500, std::string(16, 'x')), "disk");
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(log.records.size(), recording.records.size());
}

TEST_F(LogReader, ALogCutShortDoesNotContinueIntoAnOlderOneOnItsDisk) {
  constexpr std::uint32_t salt = 7;
  const std::string newer =
      logHeader(LOCKGAP_LOG_VERSION, salt) +
      chunk(LOCKGAP_CHUNK_RECORDS, 0, std::string(sizeof(lockgap_record), 'x'), salt);
  const Log log = parseLog(bytes.replace(0, newer.size(), newer), "disk");
  EXPECT_EQ(log.records.size(), 1U);
  EXPECT_THAT(log.damage, ElementsAre(HasSubstr("cut short")));
}

TEST_F(LogReader, TakesARepeatedChunkOnce) {
  bytes.insert(firstRecordChunk, bytes.substr(firstRecordChunk, recordChunkSize));
  EXPECT_EQ(keysOf(parseLog(bytes, "run.log").records), keysOf(recording.records));
}

TEST_F(LogReader, ALogCutAtAnyByteYieldsItsWholeChunks) {
  for (size_t size = 1; size < headerSize; ++size)
    EXPECT_THAT(failureOf([&] { parseLog(bytes.substr(0, size), "run.log"); }),
                HasSubstr("run.log ends inside its header"));
  for (size_t size = headerSize; size < bytes.size() && !HasFailure(); ++size) {
    SCOPED_TRACE(size);
    const Log log = parseLog(bytes.substr(0, size), "run.log");
    std::vector<lockgap_record> whole = recording.records;
    whole.resize(
        std::min(whole.size(), (size - std::min(size, firstRecordChunk)) / recordChunkSize));
    EXPECT_EQ(keysOf(log.records), keysOf(whole));
    EXPECT_THAT(log.damage, ElementsAre(HasSubstr("run.log is cut short")));
    EXPECT_THAT(idsIn(log.records), IsSubsetOf(allIds));
  }
}

TEST_F(LogReader, ADamagedByteCostsOnlyItsChunk) {
  std::mt19937 random(1);
  for (size_t at = headerSize; at < bytes.size() && !HasFailure(); ++at) {
    SCOPED_TRACE(at);
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random() % 255));
    const Log log = parseLog(damaged, "run.log");

    std::vector<lockgap_record> whole = recording.records;
    if (at >= firstRecordChunk && (at - firstRecordChunk) / recordChunkSize < whole.size())
      whole.erase(whole.begin() +
                  static_cast<ptrdiff_t>((at - firstRecordChunk) / recordChunkSize));
    EXPECT_EQ(keysOf(log.records), keysOf(whole));
    EXPECT_THAT(log.damage,
                ElementsAre(HasSubstr(at < bytes.rfind("CNK<") ? "1 of the" : "cut short")));
    EXPECT_THAT(idsIn(log.records), IsSubsetOf(allIds));
  }
}

const std::string unit =
    R"({"format":1,"hash":"2","root":"/src","files":[{"name":"nic.c","crc32":7},)"
    R"({"name":"include/linux/list.h","kernel":true}],"sites":[{"kind":"write","name":"nic.list",)"
    R"("size":8,"bits":[3,2],"traits":["marked"],"added_later":1,)"
    R"("frames":[["__list_add",1,5],["list_add",1,9],["enqueue",0,20],["xmit",0,40]]}]})"
    "\n";

TEST(SiteTable, ShowsAnAccessInAHelperAtTheDriversLine) {
  const SiteTable table = parseSiteTable(unit, "nic.ko");
  ASSERT_EQ(table.sites.size(), 1U);
  const Site& site = table.sites[0];
  EXPECT_EQ(site.kind, Site::Kind::Write);
  EXPECT_EQ(site.name, "nic.list");
  EXPECT_EQ(site.helper, "list_add");
  EXPECT_THAT(site.frames, ElementsAre(Frame{"enqueue", "nic.c", 20}, Frame{"xmit", "nic.c", 40}));
  EXPECT_EQ(std::tuple(site.size, site.firstBit, site.bitCount), std::tuple(8, 3, 2));
  EXPECT_TRUE(site.has(Trait::Marked));
  EXPECT_FALSE(site.has(Trait::Bulk));
  EXPECT_EQ(table.sources.at("nic.c").path, "/src/nic.c");
}

TEST(SiteTable, JoinsUnitsInLinkOrder) {
  const std::string other = replaceAll(replaceAll(unit, R"("2")", R"("3")"), "write", "read");
  const SiteTable table = parseSiteTable(unit + other, "nic.ko");
  ASSERT_EQ(table.sites.size(), 2U);
  EXPECT_EQ(table.sites[1].kind, Site::Kind::Read);
  EXPECT_EQ(table.buildId, "0000020000000369");
  EXPECT_NE(table.buildId, parseSiteTable(other + unit, "nic.ko").buildId);
}

TEST(SiteTable, RefusesDamage) {
  for (const std::string& text :
       {unit.substr(0, 50), "[]"s, replaceAll(unit, "write", "wrote"),
        replaceAll(unit, ",0,20", ",9,20"), replaceAll(unit, ",0,20", ",0,1e99"),
        replaceAll(unit, "[3,2]", "[3]"), replaceAll(unit, R"("2")", R"("z")")})
    EXPECT_THAT(failureOf([&] { parseSiteTable(text, "nic.ko"); }),
                HasSubstr("the site table of nic.ko is damaged"))
        << text;
}

TEST(SiteTable, RefusesANewerFormat) {
  EXPECT_THAT(failureOf([] { parseSiteTable(replaceAll(unit, "t\":1", "t\":99"), "nic.ko"); }),
              HasSubstr("nic.ko was built by a newer lockgap"));
}

} // namespace
} // namespace lockgap
