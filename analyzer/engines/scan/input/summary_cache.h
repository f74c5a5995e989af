#pragma once

#include "analyzer/engines/scan/input/compiler.h"

#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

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
/// some other time.
class SummaryCache {
public:
  SummaryCache(const sources::Sources& sources, const std::filesystem::path& knowledge);

  /// One for each job, with up to `threads` compilers at a time.
  std::vector<Summarised> summarise(const std::vector<const sources::CompileJob*>& jobs,
                                    unsigned threads);
  /// Of the files read so far, and of all sources of the scan with the headers beside them.
  Digests digestInputs();
  /// Brings the cache back within its bound, if anything was added to it.
  void prune() const;
  [[nodiscard]] unsigned compiled() const { return compiled_; }

private:
  struct Entry;

  [[nodiscard]] std::filesystem::path entryFor(const sources::CompileJob& job);
  std::optional<Entry> recall(const std::filesystem::path& file, const sources::CompileJob& job);
  [[nodiscard]] std::optional<std::filesystem::path>
  replacementOf(const std::filesystem::path& file) const;
  Summarised compile(const sources::CompileJob& job, const std::filesystem::path& file,
                     Precompiled* preamble);
  std::uint64_t digestOf(const sources::CompileJob& job, const std::vector<std::string>& files);
  [[nodiscard]] std::string portable(const std::string& text) const;

  const sources::Sources& sources_;
  std::string tools_;
  Compiler compiler_;
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::uint64_t> digests_;
  unsigned compiled_ = 0;
};

} // namespace lockgap::scan
