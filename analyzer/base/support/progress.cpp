#include "analyzer/base/support/progress.h"

#include "analyzer/base/support/text.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fmt/core.h>
#include <unistd.h>
#include <utility>

namespace lockgap {
namespace {

const auto commandStart = std::chrono::steady_clock::now();
bool transientShown = false;

void show(std::string_view message, std::string_view ending) {
  clearTransientProgress();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - commandStart;
  std::fputs(fmt::format("[{:5.1f}s] {}{}", elapsed.count(), printable(message), ending).c_str(),
             stderr);
}

} // namespace

void progress(std::string_view message, const std::string& quotation) {
  show(message, quotation.empty() ? "\n" : ":\n" + quotation + "\n");
}

void transientProgress(std::string_view message) {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb") {
    show(message, "");
    transientShown = true;
  }
}

void clearTransientProgress() {
  if (std::exchange(transientShown, false)) {
    std::fputs("\r\033[K", stderr);
  }
}

} // namespace lockgap
