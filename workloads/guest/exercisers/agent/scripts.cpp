#include "agent/scripts.h"

#include "devices/survey.h"

#include <algorithm>
#include <cerrno>

namespace lockgap::guest {

Scripts::Scripts()
    : requests_("/run/script-requests", O_WRONLY), answers_("/run/script-answers", O_RDONLY) {}

bool Scripts::run(const std::string& name) {
  errno = ENOENT;
  if (std::ranges::count(entriesOf(folder), std::filesystem::path(folder) / name) == 0)
    return false;
  ask(name);
  return true;
}

void Scripts::mend() {
  ask("mend");
}

void Scripts::ask(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const std::string line = name + "\n";
  requests_.write(line.data(), line.size());
  char answer = 0;
  while (::read(answers_.number(), &answer, 1) < 0 && errno == EINTR) {
  }
}

} // namespace lockgap::guest
