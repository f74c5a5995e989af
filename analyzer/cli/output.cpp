#include "analyzer/cli/commands.h"
#include "analyzer/report/render.h"

#include <iostream>
#include <nlohmann/json.hpp>

namespace lockgap {
namespace {

bool wantsColour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

} // namespace

int printReport(const Report& report, Format format) {
  if (format == Format::Json) {
    writeJson(std::cout, report);
  } else {
    writeText(std::cout, report, wantsColour());
  }
  return report.exitStatus();
}

int printWritten(const std::string& what, const std::filesystem::path& file, Format format) {
  const nlohmann::json json = {{what, file.string()}};
  std::cout << (format == Format::Json
                    ? json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace)
                    : file.string())
            << '\n';
  return exitClean;
}

} // namespace lockgap
