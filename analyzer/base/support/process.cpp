#include "analyzer/base/support/process.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int cannotExecute = 127;

std::vector<std::string> environmentOf(const Command& command) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!command.environment.contains(variable.substr(0, variable.find('=')))) {
      variables.push_back(variable);
    }
  }
  for (const auto& [name, value] : command.environment) {
    if (value) {
      variables.push_back(name + "=" + *value);
    }
  }
  return variables;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::string contentsOf(const Descriptor& file) {
  std::string text(static_cast<size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0)), '\0');
  text.resize(
      static_cast<size_t>(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), 0), 0)));
  return text;
}

int statusOf(int waitStatus) {
  return WIFEXITED(waitStatus) ? WEXITSTATUS(waitStatus) : 128 + WTERMSIG(waitStatus);
}

} // namespace

// Output goes to memory files: unlike pipes they never fill, so nobody has to drain them.
Process::Process(const Command& command)
    : output_(memfd_create("output", MFD_CLOEXEC)), errors_(memfd_create("errors", MFD_CLOEXEC)) {
  const fs::path program = requireProgram(command.arguments.at(0));
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = environmentOf(command);
  const std::vector<char*> argv = pointersTo(arguments);
  const std::vector<char*> envp = pointersTo(environment);
  const Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  // Parallel writers share the file position, and would overwrite each other without this.
  fcntl(output_.get(), F_SETFL, O_APPEND);
  fcntl(errors_.get(), F_SETFL, O_APPEND);

  const pid_t parent = getpid();
  id_ = output_.valid() && errors_.valid() ? fork() : -1;
  if (id_ < 0) {
    throw Error("cannot start " + program.string() + ": " + std::strerror(errno),
                "Check this machine's memory and its limits on processes and open files.");
  }
  if (id_ == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input.get(), STDIN_FILENO);
    dup2(output_.get(), STDOUT_FILENO);
    dup2(command.mergeErrors ? output_.get() : errors_.get(), STDERR_FILENO);
    if (getppid() == parent &&
        (command.directory.empty() || chdir(command.directory.c_str()) == 0)) {
      execve(program.c_str(), argv.data(), envp.data());
    }
    perror(program.c_str());
    _exit(cannotExecute);
  }
  // Also here, so that the group exists even if we kill it before the child has run.
  setpgid(id_, id_);
}

Process::~Process() {
  kill();
}

bool Process::running() {
  int waitStatus = 0;
  if (!status_ && waitpid(id_, &waitStatus, WNOHANG) != 0) {
    status_ = statusOf(waitStatus);
  }
  return !status_;
}

std::chrono::nanoseconds Process::timeStarved() const {
  std::int64_t longest = 0;
  for (const fs::path& file : matchingPaths("/proc/" + std::to_string(id_), "task/*/schedstat")) {
    std::int64_t running = 0;
    std::int64_t waiting = 0;
    std::ifstream(file) >> running >> waiting;
    longest = std::max(longest, waiting);
  }
  return std::chrono::nanoseconds(longest);
}

void Process::kill() {
  if (!running()) {
    return;
  }
  ::kill(-id_, SIGKILL);
  int waitStatus = 0;
  waitpid(id_, &waitStatus, 0);
  status_ = statusOf(waitStatus);
}

ProcessResult Process::wait() {
  for (auto pause = 1ms; running(); pause = std::min(pause + 1ms, 25ms)) {
    interruptibleSleep(pause);
  }
  return {status_.value_or(cannotExecute), contentsOf(output_), contentsOf(errors_)};
}

ProcessResult execute(const Command& command) {
  return Process(command).wait();
}

std::string executeOrFail(const Command& command, const std::string& failure,
                          const std::string& nextStep) {
  ProcessResult result = execute(command);
  if (result.status != 0) {
    throw Error(failure, nextStep, excerpt(result.errors.empty() ? result.output : result.errors));
  }
  return std::move(result.output);
}

std::optional<fs::path> findProgram(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path);
  };
  if (name.find('/') != std::string::npos) {
    return runnable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  }
  const char* path = std::getenv("PATH");
  const std::string folders = path != nullptr ? path : "/usr/bin:/bin";
  for (const std::string& folder : split(folders + ":/usr/local/sbin:/usr/sbin:/sbin", ":")) {
    if (const fs::path candidate = fs::path(folder) / name; runnable(candidate)) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
}

fs::path requireProgram(const std::string& name) {
  if (auto path = findProgram(name)) {
    return *path;
  }
  throw Error("the program " + name + " is not installed",
              "Install it. `lockgap doctor` names the packages that lockgap itself needs.");
}

} // namespace lockgap
