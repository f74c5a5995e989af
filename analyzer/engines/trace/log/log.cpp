#include "analyzer/engines/trace/log/log.h"

#include "analyzer/base/support/error.h"
#include "analyzer/engines/trace/log/limits.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

namespace lockgap {
namespace {

static_assert(std::endian::native == std::endian::little, "logs are read in place");

constexpr size_t chunkOverhead = sizeof(lockgap_chunk_header) + sizeof(lockgap_chunk_trailer);
constexpr size_t checksumAllowance = size_t{16} * LOCKGAP_MAX_CHUNK_BYTES;
constexpr std::string_view chunkBegin = "CNK<";

template <typename Record> Record recordAt(std::string_view bytes, size_t offset) {
  Record record{};
  bytes.copy(reinterpret_cast<char*>(&record), sizeof(record), offset);
  return record;
}

struct Chunk {
  lockgap_chunk_header header;
  std::string_view payload;
  std::string_view checked;
  std::uint32_t crc32;
};

/// One that begins and ends as a chunk does, whatever its checksum.
std::optional<Chunk> framedChunkAt(std::string_view bytes) {
  if (bytes.size() < chunkOverhead)
    return std::nullopt;
  const auto header = recordAt<lockgap_chunk_header>(bytes, 0);
  if (header.begin != LOCKGAP_CHUNK_BEGIN ||
      header.size > std::min<size_t>(bytes.size(), LOCKGAP_MAX_CHUNK_BYTES) - chunkOverhead)
    return std::nullopt;
  const size_t checked = sizeof(header) + header.size;
  const auto trailer = recordAt<lockgap_chunk_trailer>(bytes, checked);
  if (trailer.end != LOCKGAP_CHUNK_END)
    return std::nullopt;
  return Chunk{header, bytes.substr(sizeof(header), header.size), bytes.substr(0, checked),
               trailer.crc32};
}

std::map<std::string, std::string> propertiesOf(std::string_view payload) {
  const auto next = [&payload] {
    const std::string_view text = payload.substr(0, payload.find('\0'));
    payload.remove_prefix(std::min(payload.size(), text.size() + 1));
    return std::string(text);
  };
  std::map<std::string, std::string> properties;
  while (!payload.empty()) {
    const std::string name = next();
    properties[name] = next();
  }
  return properties;
}

template <typename Number> Number numberIn(const std::string& text) {
  Number number = 0;
  std::from_chars(text.data(), std::next(text.data(), std::ssize(text)), number);
  return number;
}

/// A kind that a later version adds is skipped.
void takeIn(const Chunk& chunk, Log& log) {
  if (chunk.header.kind == LOCKGAP_CHUNK_RECORDS) {
    for (size_t at = 0; at + sizeof(lockgap_record) <= chunk.payload.size();
         at += sizeof(lockgap_record))
      log.records.push_back(recordAt<lockgap_record>(chunk.payload, at));
  } else if (chunk.header.kind == LOCKGAP_CHUNK_MODULE) {
    auto properties = propertiesOf(chunk.payload);
    log.modules.push_back({properties["name"], properties["directory"], properties["build_id"],
                           numberIn<std::uint32_t>(properties["first_site"]),
                           properties["kernel"]});
  } else if (chunk.header.kind == LOCKGAP_CHUNK_COUNTERS) {
    for (const auto& [name, value] : propertiesOf(chunk.payload))
      log.counters[name] = numberIn<std::uint64_t>(value);
  } else if (chunk.header.kind == LOCKGAP_CHUNK_SYMBOLS) {
    // Without the module, and the endings that the compiler gives to its copies of a function.
    for (const auto& [id, name] : propertiesOf(chunk.payload))
      log.symbols[numberIn<std::uint32_t>(id) & LOCKGAP_FIELD_MASK] =
          name.substr(0, name.find_first_of(" ."));
  }
}

void checkHeader(std::string_view bytes, const std::string& name) {
  constexpr std::string_view magic = LOCKGAP_LOG_MAGIC;
  if (bytes.empty())
    throw Error(fmt::format("{} is empty", name), howToGetALog);
  if (bytes.substr(0, magic.size()) != magic.substr(0, bytes.size()))
    throw Error(fmt::format("{} is not a lockgap log", name), howToGetALog);
  if (bytes.size() < sizeof(lockgap_log_header))
    throw Error(fmt::format("{} ends inside its header, so nothing was recorded", name),
                "Record again, with room on the disk that holds the log.");
  const auto version = recordAt<lockgap_log_header>(bytes, 0).version;
  if (version == 0 || version > LOCKGAP_LOG_VERSION)
    throw Error(fmt::format("{} is a log of version {}, and this lockgap reads versions 1 to {}",
                            name, version, LOCKGAP_LOG_VERSION),
                "Analyse it with the lockgap that recorded it, or a newer one.");
}

} // namespace

std::uint32_t crc32Of(std::string_view bytes, std::uint32_t start) {
  return crc32_z(start, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint64_t Log::counter(const std::string& name) const {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

bool Log::hasGaps() const {
  return !damage.empty() || std::ranges::any_of(counters, [](const auto& counter) {
    return counter.first.starts_with("dropped_") && counter.second != 0;
  });
}

Log parseLog(std::string_view bytes, const std::string& name) {
  checkHeader(bytes, name);
  const std::uint32_t salt = recordAt<lockgap_log_header>(bytes, 0).salt;
  Log log;
  log.version = recordAt<lockgap_log_header>(bytes, 0).version;
  log.bytes = bytes.size();
  std::uint64_t lostChunks = 0;
  std::uint32_t expected = 0;
  bool isClosed = false;
  size_t checkedInVain = 0;

  // A log on a block device is followed by whatever was there before.
  for (size_t at = sizeof(lockgap_log_header); at < bytes.size() && !isClosed;) {
    const std::optional<Chunk> chunk = framedChunkAt(bytes.substr(at));
    if (!chunk || chunk->header.sequence < expected ||
        chunk->crc32 != crc32Of(chunk->checked, salt)) {
      // Real chunks do not overlap. Frames that do could make us read each byte thousands of times.
      checkedInVain += chunk ? chunk->checked.size() : 0;
      if (checkedInVain > (2 * at) + checksumAllowance) {
        log.damage.push_back(fmt::format("{} is garbled, and was read only to byte {}", name, at));
        break;
      }
      at = bytes.find(chunkBegin, at + 1);
      continue;
    }
    lostChunks += chunk->header.sequence - expected;
    expected = chunk->header.sequence + 1;
    isClosed = chunk->header.kind == LOCKGAP_CHUNK_CLOSE;
    takeIn(*chunk, log);
    if (log.modules.size() > maxModules)
      throw pastLimit(name, maxModules, "modules");
    if (log.counters.size() > maxCounters)
      throw pastLimit(name, maxCounters, "counters");
    at += chunkOverhead + chunk->payload.size();
  }

  if (lostChunks != 0)
    log.damage.push_back(fmt::format("{} of the {} chunks of {} {} damaged or missing", lostChunks,
                                     expected, name, lostChunks == 1 ? "is" : "are"));
  if (!isClosed)
    log.damage.push_back(fmt::format(
        "{} is cut short: the machine stopped, the disk was full, or lockgap is still loaded",
        name));
  return log;
}

} // namespace lockgap
