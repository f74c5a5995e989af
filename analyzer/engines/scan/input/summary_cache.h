#pragma once

#include "analyzer/kernel/sources/compile_job.h"

#include <map>
#include <mutex>
#include <optional>

namespace lockgap::scan {

/// What became of one file.
struct Summarised {
  std::string name;
  /// Encoded. Empty if the file does not compile.
  std::string summary;
  /// The compiler's first error.
  std::string error;
  /// The .c files that it includes, by their names.
  std::vector<std::string> includedSources;
  bool isConfiguredOut = false;

  template <typename Archive> void serialize(Archive& archive) {
    archive(name, summary, error, includedSources, isConfiguredOut);
  }
  bool operator==(const Summarised&) const = default;
};

/// A digest of the contents of each file, by a name that is the same on any machine if it can be.
using Digests = std::map<std::string, std::uint64_t>;

/// Compiles files into summaries, unless the file, its flags and all its headers are as they were
/// some other time. Several threads may use it at once.
class SummaryCache {
public:
  SummaryCache(const sources::Sources& sources, std::filesystem::path knowledge);

  Summarised summarise(const sources::CompileJob& job);
  /// Of the files read so far, and of all sources of the scan with the headers beside them.
  Digests digestInputs();
  /// Brings the cache back within its bound, if anything was added to it.
  void prune() const;
  [[nodiscard]] unsigned compiled() const { return compiled_; }

private:
  struct Entry;

  std::optional<Entry> recall(const std::filesystem::path& file, const sources::CompileJob& job);
  [[nodiscard]] std::optional<std::filesystem::path>
  replacementOf(const std::filesystem::path& file) const;
  Entry compile(const sources::CompileJob& job);
  std::uint64_t digestOf(const sources::CompileJob& job, const std::vector<std::string>& files);
  [[nodiscard]] std::string portable(const std::string& text) const;

  const sources::Sources& sources_;
  std::string tools_;
  std::filesystem::path knowledge_;
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, std::uint64_t> digests_;
  unsigned compiled_ = 0;
};

} // namespace lockgap::scan
