#include "test/engines/trace/recording.h"

#include "analyzer/base/support/text.h"

#include <elf.h>

#include <cstring>

namespace lockgap {
namespace {

using namespace std::string_literals;

constexpr std::uint32_t firstSite = 1;

template <typename Record> std::string bytesOf(const Record& record) {
  std::string bytes(sizeof(record), '\0');
  std::memcpy(bytes.data(), &record, sizeof(record));
  return bytes;
}

template <typename Change> Side changed(Side side, Change change) {
  change(side);
  return side;
}

std::string member(const std::string& name, const std::string& value) {
  return ",\"" + name + "\":" + value;
}

std::string inQuotes(const std::string& text) {
  return '"' + text + '"';
}

std::string frameAt(const std::string& function, unsigned line) {
  return member("frames", "[[" + inQuotes(function) + ",0," + std::to_string(line) + "]]");
}

} // namespace

Side Side::to(const std::string& name, unsigned bytes) const {
  return changed(*this, [&](Side& side) {
    side.field = name;
    side.size = bytes;
  });
}
Side Side::toBitField(const std::string& name) const {
  return changed(to(name, 1), [](Side& side) { side.bitCount = 1; });
}
Side Side::atLine(unsigned number) const {
  return changed(*this, [&](Side& side) { side.line = number; });
}
Side Side::with(const std::string& trait) const {
  return changed(*this, [&](Side& side) { side.traits.push_back(inQuotes(trait)); });
}
Side Side::flagged(unsigned flags) const {
  return changed(*this, [&](Side& side) { side.classFlags |= flags; });
}
Side Side::under(const std::string& lock) const {
  return changed(*this, [&](Side& side) { side.locks.push_back({lock, false, false}); });
}
Side Side::underShared(const std::string& lock) const {
  return changed(*this, [&](Side& side) { side.locks.push_back({lock, true, false}); });
}
Side Side::underCores(const std::string& lock) const {
  return changed(*this, [&](Side& side) { side.locks.push_back({lock, false, true}); });
}
Side Side::calledBy(const std::string& name) const {
  return changed(*this, [&](Side& side) { side.caller = name; });
}
Side Side::through(const std::string& name, bool isKnown) const {
  return changed(*this, [&](Side& side) {
    side.callback = name;
    side.isCallbackKnown = isKnown;
  });
}

Side reads(const std::string& function) {
  return changed({}, [&](Side& side) { side.function = function; });
}
Side writes(const std::string& function) {
  return changed(reads(function), [](Side& side) { side.isWrite = true; });
}

std::uint32_t Recording::addSite(const std::string& kind, const std::string& members) {
  sites_.push_back("{\"kind\":" + inQuotes(kind) + members + "}");
  return firstSite + sites_.size() - 1;
}

std::uint32_t Recording::say(lockgap_record_kind kind, std::uint64_t key) {
  for (const lockgap_record& record : records) {
    if (record.kind == kind && record.key == key)
      return record.id;
  }
  records.push_back({kind, static_cast<std::uint32_t>(records.size() + 1), key});
  return records.back().id;
}

std::uint32_t Recording::addFunction(const std::string& name, const Side& side, bool isEntry) {
  std::uint32_t& site = functions_[name];
  if (site != 0)
    return site;
  site = addSite("function", frameAt(name, 1));
  if (isEntry) {
    const std::uint32_t callback =
        addSite("slot", member("name", inQuotes(side.callback)) +
                            member("traits", side.isCallbackKnown ? R"(["known"])" : "[]"));
    say(LOCKGAP_RECORD_BINDING, lockgap_key_of(site, callback, 0, 0));
  }
  return site;
}

std::uint32_t Recording::addAccess(const Side& side) {
  return addSite(
      side.isWrite ? "write" : "read",
      member("name", inQuotes(side.field)) + member("size", std::to_string(side.size)) +
          member("traits", "[" + join(side.traits, ",") + "]") +
          (side.bitCount == 0 ? "" : member("bits", "[0," + std::to_string(side.bitCount) + "]")) +
          frameAt(side.function, side.line != 0 ? side.line : 100 + sites_.size()));
}

void Recording::compile(const Side& side) {
  addFunction(side.function, side, true);
  addAccess(side);
}

Recording::Ids Recording::run(const Side& side) {
  const std::string& entry = side.caller.empty() ? side.function : side.caller;
  Ids ids{};
  ids.path = ids.rootPath =
      say(LOCKGAP_RECORD_PATH, lockgap_key_of(0, addFunction(entry, side, true), 0, 0));
  if (!side.caller.empty()) {
    const std::uint32_t call = addSite("call", frameAt(side.caller, 2));
    ids.path = say(LOCKGAP_RECORD_PATH,
                   lockgap_key_of(ids.rootPath, addFunction(side.function, side, false), call, 0));
  }
  std::uint32_t lockset = 0;
  for (const Side::Lock& lock : side.locks) {
    const std::uint32_t site = addSite("lock", member("name", inQuotes(lock.name)) +
                                                   (lock.isCores ? "" : frameAt(entry, 3)));
    lockset = say(LOCKGAP_RECORD_LOCKSET, lockgap_key_of(lockset, site, 0, lock.isShared ? 1 : 0));
  }
  ids.site = addAccess(side);
  ids.accessClass =
      say(LOCKGAP_RECORD_CLASS, lockgap_key_of(ids.site, ids.path, lockset, side.classFlags));
  return ids;
}

void Recording::meet(Ids earlier, Ids later, unsigned flags) {
  say(LOCKGAP_RECORD_CANDIDATE, lockgap_key_of(earlier.accessClass, later.accessClass, flags, 0));
}

void Recording::overlap(std::uint32_t path, std::uint32_t otherPath) {
  say(LOCKGAP_RECORD_OVERLAP, lockgap_key_of(path, otherPath, 0, 0));
}

void Recording::spread(Ids access) {
  say(LOCKGAP_RECORD_SPREAD, lockgap_key_of(access.site, 0, 0, 0));
}

void Recording::stall(Ids stalled, Ids awaited, unsigned missedChances) {
  counters["stalls"] = "1";
  say(LOCKGAP_RECORD_TRIAL,
      lockgap_key_of(stalled.accessClass, awaited.accessClass, missedChances, 0));
}

std::uint32_t Recording::symbolOf(const std::string& name) {
  if (name.empty())
    return 0;
  const std::uint32_t id = symbols.size() + 1;
  symbols[id] = name;
  return id;
}

void Recording::observe(Ids access, const std::vector<ObservedLock>& locks) {
  std::uint32_t outer = 0;
  for (const ObservedLock& lock : locks)
    outer =
        say(LOCKGAP_RECORD_OBSERVED, lockgap_key_of(outer, symbolOf(lock.takenIn),
                                                    symbolOf(lock.name), lock.isShared ? 1 : 0));
  say(LOCKGAP_RECORD_OBSERVATION, lockgap_key_of(access.accessClass, outer, 0, 0));
}

Recording& Recording::race(const Side& earlier, const Side& later) {
  const Ids first = run(earlier);
  const Ids second = run(later);
  meet(first, second);
  overlap(first.path, second.path);
  return *this;
}

std::string Recording::siteText() const {
  return R"({"format":2)" + member("hash", inQuotes(unitHash)) + member("root", inQuotes(folder)) +
         member("files", R"([{"name":"nic.c","crc32":)" + std::to_string(crc32Of(source)) + "}]") +
         member("sites", "[" + join(sites_, ",") + "]") + "}\n";
}

std::string Recording::module() const {
  return elfWithSection(LOCKGAP_SITES_SECTION, siteText());
}

std::string Recording::log() const {
  std::uint32_t sequence = 0;
  std::string bytes = logHeader() + chunk(LOCKGAP_CHUNK_MODULE, sequence++,
                                          properties({{"name", "my_nic"},
                                                      {"directory", folder},
                                                      {"build_id", unitHash},
                                                      {"kernel", kernel},
                                                      {"first_site", std::to_string(firstSite)}}));
  for (const lockgap_record& record : records)
    bytes += chunk(LOCKGAP_CHUNK_RECORDS, sequence++, bytesOf(record));
  bytes += chunk(LOCKGAP_CHUNK_COUNTERS, sequence++, properties(counters));
  return bytes + chunk(LOCKGAP_CHUNK_CLOSE, sequence, "");
}

std::vector<TracedModule> Recording::modules() const {
  return {{"my_nic", firstSite, parseSiteTable(siteText(), "my-nic.ko")}};
}

Log Recording::parsed() const {
  Log made{.records = records, .symbols = symbols};
  for (const auto& [name, value] : counters)
    made.counters[name] = std::stoull(value);
  return made;
}

std::vector<Finding> Recording::findings() const {
  std::vector<Finding> found;
  for (const Detection& detection : detectRaces(Trace(parsed(), modules())))
    found.push_back(detection.finding);
  sortByHarm(found);
  return found;
}

std::string logHeader(std::uint32_t version, std::uint32_t salt) {
  return LOCKGAP_LOG_MAGIC + bytesOf(version) + bytesOf(salt);
}

std::string chunk(std::uint32_t kind, std::uint32_t sequence, std::string_view payload,
                  std::uint32_t salt) {
  std::string bytes = bytesOf(lockgap_chunk_header{LOCKGAP_CHUNK_BEGIN, kind, sequence,
                                                   static_cast<std::uint32_t>(payload.size())});
  bytes += payload;
  return bytes + bytesOf(lockgap_chunk_trailer{crc32Of(bytes, salt), LOCKGAP_CHUNK_END});
}

std::string properties(const std::map<std::string, std::string>& values) {
  std::string payload;
  for (const auto& [name, value] : values)
    payload += name + '\0' + value + '\0';
  return payload;
}

std::vector<std::string> payloadsOf(const std::vector<lockgap_record>& records) {
  constexpr size_t most = LOCKGAP_MAX_CHUNK_BYTES - (2 * sizeof(lockgap_record));
  std::vector<std::string> payloads;
  for (const lockgap_record& record : records) {
    if (payloads.empty() || payloads.back().size() == most)
      payloads.emplace_back();
    payloads.back() += bytesOf(record);
  }
  return payloads;
}

std::string elfWithSection(const std::string& name, const std::string& contents) {
  const std::string names = "\0"s + name + '\0';
  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_version = header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_type = ET_REL;
  header.e_shoff = header.e_ehsize = sizeof(header);
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = 3;
  header.e_shstrndx = 1;
  const size_t data = sizeof(header) + header.e_shnum * sizeof(Elf64_Shdr);
  return bytesOf(header) + bytesOf(Elf64_Shdr{}) +
         bytesOf(Elf64_Shdr{0, SHT_STRTAB, 0, 0, data, names.size(), 0, 0, 1, 0}) +
         bytesOf(
             Elf64_Shdr{1, SHT_PROGBITS, 0, 0, data + names.size(), contents.size(), 0, 0, 1, 0}) +
         names + contents;
}

Recording variedRecording() {
  Recording recording;
  recording.race(writes("watchdog"), reads("configure").calledBy("open").under("nic.lock"))
      .race(reads("poll").to("nic.ring").with("dereferenced").underCores("rtnl"),
            writes("stop").to("nic.ring").with("stores_null").underShared("nic.rwsem"))
      .race(writes("poll").toBitField("nic.up"),
            writes("stop").toBitField("nic.busy").under("nic.lock"));
  recording.counters = {{"accesses", "1000"}, {"dropped_queue_full", "0"}};
  return recording;
}

std::vector<lockgap_record> recordsFrom(std::string_view bytes) {
  constexpr size_t bytesPerRecord = 6;
  std::vector<lockgap_record> records;
  for (; bytes.size() >= bytesPerRecord; bytes.remove_prefix(bytesPerRecord)) {
    const auto field = [&](size_t index, unsigned limit) {
      return static_cast<unsigned char>(bytes[index]) % limit;
    };
    records.push_back({field(0, LOCKGAP_RECORD_KINDS + 1), field(1, 32),
                       lockgap_key_of(field(2, 32), field(3, 32), field(4, 32), field(5, 16))});
  }
  return records;
}

} // namespace lockgap
