#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/format.h>

namespace lockgap {
namespace {

std::string comment(const std::string& text) {
  return "/* " + replaceAll(printable(text), "*/", "* /") + " */";
}

/// Calls `write` for each rule, under a heading for each file.
template <typename Write> void writeByFile(std::ostream& out, const Report& report, Write write) {
  const std::string* file = nullptr;
  for (const Rule& rule : report.rules) {
    if (file == nullptr || *file != rule.declaredIn)
      out << (file == nullptr ? "" : "\n")
          << comment(rule.declaredIn.empty() ? "kernel headers, and globals" : rule.declaredIn)
          << '\n';
    file = &rule.declaredIn;
    out << printable(write(rule)) << '\n';
  }
  for (const std::string& reason : report.incompleteBecause)
    out << comment("Incomplete: " + reason) << '\n';
  out << fmt::format("{}/* {}", file == nullptr ? "" : "\n", counted(report.rules.size(), "rule"));
  if (report.hiddenCount() != 0)
    out << fmt::format("; --all adds {} weakly supported", report.hiddenCount());
  out << ". */\n";
}

std::string annotationOf(const Rule& rule) {
  const size_t dot = rule.variable.find('.');
  const bool isPointee = rule.variable.ends_with("[]");
  const bool isIndirect = rule.lock.ends_with("[]");
  const std::string field = rule.variable.substr(0, rule.variable.size() - (isPointee ? 2 : 0));
  const std::string declared =
      dot == std::string::npos ? field
                               : "struct " + field.substr(0, dot) + ": " + field.substr(dot + 1);
  std::string lock = rule.lock.substr(0, rule.lock.size() - (isIndirect ? 2 : 0));
  // The attribute can name only a member of the same struct, or a global.
  if (dot != std::string::npos && lock.starts_with(field.substr(0, dot + 1)))
    lock.erase(0, dot + 1);
  else if (rule.lockPlace != LockPlace::Global)
    return fmt::format("{}; /* guarded by {}, outside this struct: {} */", declared, lock,
                       rule.evidence());
  return fmt::format("{} {}({}{}); /* {} */", declared,
                     isPointee ? "__pt_guarded_by" : "__guarded_by", isIndirect ? "" : "&", lock,
                     rule.evidence());
}

} // namespace

void writeRules(std::ostream& out, const Report& report) {
  writeByFile(out, report, [](const Rule& rule) {
    return fmt::format("{} needs {}: {}{}", rule.variable, rule.lock, rule.evidence(),
                       rule.weakBecause.empty() ? "" : " (weak: " + rule.weakBecause + ")");
  });
}

void writeAnnotations(std::ostream& out, const Report& report) {
  writeByFile(out, report, annotationOf);
}

} // namespace lockgap
