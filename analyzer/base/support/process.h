#pragma once

#include "analyzer/base/support/descriptor.h"

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockgap {

struct Command {
  std::vector<std::string> arguments;
  std::filesystem::path directory = {};
  /// Changes to our own environment. A variable without a value is removed.
  std::map<std::string, std::optional<std::string>> environment = {};
  /// Keep standard error in order with standard output, as one text.
  bool mergeErrors = false;
};

struct ProcessResult {
  /// The exit status, or 128 plus the signal.
  int status = 0;
  std::string output;
  std::string errors;
};

/// A child that cannot outlive us: the destructor kills its whole process group, and the kernel
/// kills it if we are killed.
class Process {
public:
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] bool running();
  /// How long its most starved thread has been ready to run with no processor free.
  [[nodiscard]] std::chrono::nanoseconds timeStarved() const;
  void kill();
  ProcessResult wait();

private:
  Descriptor output_;
  Descriptor errors_;
  pid_t id_ = -1;
  std::optional<int> status_;
};

ProcessResult execute(const Command& command);

/// Returns the standard output. If the command fails, the error is `failure` and what it printed.
std::string executeOrFail(const Command& command, const std::string& failure,
                          const std::string& nextStep);

/// Searches PATH and then the sbin folders, which an ordinary user's PATH lacks.
std::optional<std::filesystem::path> findProgram(const std::string& name);

/// Like findProgram, but a missing program is an error.
std::filesystem::path requireProgram(const std::string& name);

} // namespace lockgap
