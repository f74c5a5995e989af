#include "analyzer/base/support/text.h"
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

int printReport(Report report, const Output& output) {
  for (std::string& warning : output.review.applyTo(report)) {
    // The other formats go to files and programs, where a person would miss the warning.
    if (output.format != Format::Text)
      std::cerr << printable(warning) << '\n';
    report.notes.push_back(std::move(warning));
  }
  switch (output.format) {
  case Format::Text:
    writeText(std::cout, report, wantsColour());
    break;
  case Format::Json:
    writeJson(std::cout, report);
    break;
  case Format::Sarif:
    writeSarif(std::cout, report);
    break;
  case Format::Html:
    writeHtml(std::cout, report);
    break;
  case Format::Mail:
    writeMail(std::cout, report);
    break;
  }
  return report.exitStatus();
}

int reportCommand(const std::vector<std::filesystem::path>& files, const Output& output) {
  Report report = readJsonReport(files.front());
  for (size_t index = 1; index < files.size(); ++index)
    report.merge(readJsonReport(files[index]));
  return printReport(std::move(report), output);
}

int printWritten(const std::string& what, const std::filesystem::path& file, Format format) {
  const nlohmann::json json = {{what, file.string()}};
  std::cout << (format == Format::Json
                    ? json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace)
                    : printable(file.string()))
            << '\n';
  return exitClean;
}

} // namespace lockgap
