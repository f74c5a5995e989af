#pragma once

#include "analyzer/engines/explore/process/layout.h"

#include <map>
#include <string>
#include <vector>

namespace lockgap::explore {

/// What a helper's process has come to is for the leader's to do, as it changes a real file or
/// gives out a number.
struct NeedsLeader {};

/// The program's input and output once it has threads. Each execution reads the same bytes, and
/// what it writes is only noted.
class Files {
public:
  Files() = default;
  ~Files();
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;

  // As the system calls.
  std::int64_t open(ThreadId thread, int directory, const std::string& path, int flags, int mode);
  std::int64_t read(int file, Address to, size_t size);
  void write(int file, std::string_view bytes);

  /// From now on, it throws NeedsLeader in place of opening or reading anything new.
  void freeze() { isFrozen_ = true; }
  /// Whether this execution has written to it. It could not read that back.
  [[nodiscard]] bool wasWritten(int file) const;
  /// What this execution has written to standard output and error.
  [[nodiscard]] std::string output() const;
  /// Really writes what this execution has.
  void commit() const;

private:
  struct Input {
    std::string contents;
    std::uint64_t position = 0;
    bool hasEnded = false;
  };

  std::map<std::tuple<ThreadId, std::string, int>, std::int64_t> opened_;
  std::map<int, Input> inputs_;
  /// Only the first `writeCount_` are this execution's.
  std::vector<std::pair<int, std::string>> writes_;
  std::uint64_t writeCount_ = 0;
  bool isFrozen_ = false;
};

/// Standard output is for the report, so the program's goes to standard error.
void writeThrough(int file, std::string_view bytes);

} // namespace lockgap::explore
