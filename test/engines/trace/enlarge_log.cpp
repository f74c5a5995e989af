// enlarge_log LOG COPIES SITES > LARGER.log, for scripts/bench analyze.
//
// Repeating a log's records would add nothing to analyse. So each copy is a module of its own,
// `copy0` and so on, with its own sites, call paths, locksets and classes. LOG has one module,
// which has SITES sites.

#include "analyzer/base/support/files.h"
#include "test/engines/trace/recording.h"

#include <array>
#include <iostream>

namespace lockgap {
namespace {

/// What a field of a key holds. Any other value is the kind of record that it refers to.
constexpr std::uint32_t plain = 0;
constexpr std::uint32_t site = UINT32_MAX;

const std::array<std::uint32_t, 3>& fieldsOf(std::uint32_t kind) {
  static const std::map<std::uint32_t, std::array<std::uint32_t, 3>> fields{
      {LOCKGAP_RECORD_PATH, {LOCKGAP_RECORD_PATH, site, site}},
      {LOCKGAP_RECORD_LOCKSET, {LOCKGAP_RECORD_LOCKSET, site, plain}},
      {LOCKGAP_RECORD_CLASS, {site, LOCKGAP_RECORD_PATH, LOCKGAP_RECORD_LOCKSET}},
      {LOCKGAP_RECORD_OVERLAP, {LOCKGAP_RECORD_PATH, LOCKGAP_RECORD_PATH, plain}},
      {LOCKGAP_RECORD_CANDIDATE, {LOCKGAP_RECORD_CLASS, LOCKGAP_RECORD_CLASS, plain}},
      {LOCKGAP_RECORD_BINDING, {site, site, plain}},
      {LOCKGAP_RECORD_SPREAD, {site, plain, plain}}};
  return fields.at(kind);
}

class Enlarger {
public:
  Enlarger(Log log, std::uint32_t sites) : log_(std::move(log)), sites_(sites) {
    if (log_.modules.size() != 1 || !log_.damage.empty())
      throw std::invalid_argument("the log must be whole, and of one module");
  }

  void write(std::uint32_t copies) {
    std::cout << logHeader();
    for (copy_ = 0; copy_ < copies; ++copy_) {
      const LoggedModule& module = log_.modules.front();
      writeChunk(LOCKGAP_CHUNK_MODULE,
                 properties({{"name", "copy" + std::to_string(copy_)},
                             {"build_id", module.buildId},
                             {"first_site", std::to_string(renumbered(site, module.firstSite))}}));
      writeRecords();
    }
    writeChunk(LOCKGAP_CHUNK_CLOSE, "");
  }

private:
  std::uint32_t renumbered(std::uint32_t holds, std::uint32_t value) {
    if (holds == plain || value == 0)
      return value;
    if (holds == site)
      return value + (copy_ * sites_);
    auto& ids = ids_[holds];
    return ids.try_emplace({copy_, value}, ids.size() + 1).first->second;
  }

  lockgap_record renumbered(const lockgap_record& record) {
    const auto field = [&](unsigned index) {
      const std::uint32_t value =
          renumbered(fieldsOf(record.kind).at(index), lockgap_field_of(record.key, index));
      if (value > LOCKGAP_FIELD_MASK)
        throw std::invalid_argument("so many copies need more ids than a log has");
      return value;
    };
    return {record.kind, renumbered(record.kind, record.id),
            lockgap_key_of(field(0), field(1), field(2), lockgap_field_of(record.key, 3))};
  }

  void writeRecords() {
    std::vector<lockgap_record> records = log_.records;
    for (lockgap_record& record : records)
      record = renumbered(record);
    for (const std::string& payload : payloadsOf(records))
      writeChunk(LOCKGAP_CHUNK_RECORDS, payload);
  }

  void writeChunk(lockgap_chunk_kind kind, std::string_view payload) {
    std::cout << chunk(kind, sequence_++, payload);
  }

  Log log_;
  std::uint32_t sites_;
  std::uint32_t copy_ = 0;
  std::uint32_t sequence_ = 0;
  /// By kind of record, then by copy and old id.
  std::map<std::uint32_t, std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>> ids_;
};

} // namespace
} // namespace lockgap

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, std::next(argv, argc));
  if (arguments.size() != 4)
    throw std::invalid_argument("usage: enlarge_log LOG COPIES SITES > LARGER.log");
  lockgap::Enlarger(lockgap::parseLog(lockgap::readFile(arguments[1]), arguments[1]),
                    std::stoul(arguments[3]))
      .write(std::stoul(arguments[2]));
  return std::cout.flush() ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << "enlarge_log: " << error.what() << '\n';
  return 2;
}
