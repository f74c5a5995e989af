#include "analyzer/base/support/files.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"
#include "analyzer/cli/commands.h"
#include "analyzer/report/render.h"

#include <fmt/core.h>
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>

namespace lockgap {
namespace {

bool wantsColour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::string folderInRepository(const std::filesystem::path& folder) {
  std::error_code absent;
  for (std::filesystem::path top = folder; top.has_relative_path(); top = top.parent_path()) {
    if (exists(top / ".git", absent))
      return top == folder ? "" : folder.lexically_relative(top).string();
  }
  return {};
}

/// Named as `git format-patch` names its files, so that `git send-email` takes the folder.
void saveMails(const Report& report, const std::filesystem::path& folder) {
  for (unsigned number = 0; const Cause& cause : causesOf(report.findings)) {
    std::ostringstream message;
    writeMail(message, report, cause);
    const std::filesystem::path file =
        folder / fmt::format("{:04}-{}.eml", ++number, isWord(cause.id()) ? cause.id() : "race");
    writeFile(file, message.str());
    std::cout << printable(file.string()) << '\n';
  }
  if (report.findings.empty())
    progress("there is no race to write a message about");
}

} // namespace

int printReport(Report report, const Output& output) {
  if (report.command.empty())
    report.command = output.command;
  if (!report.sourceRoot.empty())
    report.folderInRepository = folderInRepository(report.sourceRoot);
  for (std::string& warning : output.review.applyTo(report)) {
    // The other formats go to files and programs, where a person would miss the warning.
    if (output.format != Format::Text)
      std::cerr << printable(warning) << '\n';
    report.notes.push_back(std::move(warning));
  }
  switch (output.format) {
  case Format::Text:
    writeText(std::cout, report, {wantsColour(), output.isUnfolded});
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
    if (output.mailFolder.empty())
      writeMail(std::cout, report);
    else
      saveMails(report, output.mailFolder);
    break;
  }
  return report.exitStatus();
}

int reportCommand(const ReportRequest& request, Output output) {
  Report report = readJsonReport(request.files.front());
  for (const std::filesystem::path& file : std::span(request.files).subspan(1))
    report.merge(readJsonReport(file));
  request.selection.applyTo(report);
  output.isUnfolded |= !request.selection.ids.empty() || !request.selection.causes.empty();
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
