#include "analyzer/engines/fuzz/program_file.h"

#include "analyzer/base/support/toml_file.h"
#include "runtime-kmod/fuzz/abi.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap::fuzz {
namespace {

/// What a verb calls the members of an Action. Those that it has no use for are empty.
struct Form {
  std::string verb;
  std::string file;
  std::string text;
  std::string number;
  std::int64_t largest = 0;
  /// The other keys that it takes.
  std::vector<std::string> more;

  [[nodiscard]] bool takes(const std::string& key) const {
    return std::ranges::count(more, key) != 0;
  }
};

constexpr std::int64_t anyWord = UINT32_MAX;

/// In the order of Verb.
const std::vector<Form> forms{
    {"open", "file", "", "flags", INT32_MAX, {"handle"}},
    {"close", "file", "", "", 0, {"handle"}},
    {"read", "file", "", "size", protocol::bufferBytes, {"handle", "at"}},
    {"write", "file", "text", "size", protocol::bufferBytes, {"handle", "at", "data"}},
    {"ioctl", "file", "", "number", anyWord, {"handle", "value", "keep", "data"}},
    {"poll", "file", "", "", 0, {"handle"}},
    {"map", "file", "", "size", 4 << 20, {"handle", "at"}},
    {"sync", "file", "", "", 0, {"handle"}},
    {"show", "file"},
    {"store", "file", "text"},
    {"step", "device", "name", "seed", anyWord},
    {"script", "", "name"},
    {"pause", "", "", "ms", 5000},
    {"fail", "", "call", "after", anyWord}};

/// TOML's integers are signed, and its hexadecimal ones cannot be negative.
std::string numberText(std::uint64_t number) {
  const auto value = static_cast<std::int64_t>(number);
  constexpr std::int64_t largestDecimal = 4096;
  return value <= largestDecimal ? std::to_string(value) : fmt::format("{:#x}", value);
}

std::string actionText(const Action& action) {
  const Form& form = forms.at(static_cast<size_t>(action.verb));
  std::vector<std::string> parts;
  const auto add = [&](const std::string& key, const std::string& value, bool isWanted = true) {
    if (!key.empty() && isWanted)
      parts.push_back(key + " = " + value);
  };
  add("task", std::to_string(action.task), action.verb != Verb::Fail);
  add("do", quotedForToml(form.verb));
  add(form.file, quotedForToml(action.file));
  add("handle", std::to_string(action.handle), form.takes("handle") && action.handle != 0);
  add(form.text, quotedForToml(action.text), !action.text.empty());
  add(form.number, numberText(action.number));
  add("at", numberText(action.value), form.takes("at") && action.value != 0);
  add("value", numberText(action.value), action.argument == Argument::Value);
  add("keep", "true", action.argument == Argument::Previous);
  std::vector<std::string> patches;
  patches.reserve(action.patches.size());
  for (const auto& [offset, size, value] : action.patches)
    patches.push_back(fmt::format("[{}, {}, {}]", offset,
                                  size == 0 ? "\"pointer\"" : std::to_string(size),
                                  numberText(value)));
  add("data", "[" + join(patches, ", ") + "]", !patches.empty());
  return "{ " + join(parts, ", ") + " }";
}

class ProgramReader {
public:
  ProgramReader(const std::string& text, const std::filesystem::path& file)
      : toml_(text, file, "file of actions",
              "Give a file that `lockgap fuzz` wrote. docs/fuzzing.md describes it.") {}

  [[nodiscard]] std::vector<Program> read() const {
    toml_.checkKeys(toml_.table(), {"format", "program"});
    std::vector<Program> programs;
    for (const toml::table* program : toml_.tables("program"))
      programs.push_back(readProgram(*program));
    return programs;
  }

private:
  [[nodiscard]] Program readProgram(const toml::table& table) const {
    toml_.checkKeys(table, {"actions"});
    const toml::array* actions = table["actions"].as_array();
    if (actions == nullptr)
      throw toml_.errorAt(table.source(), "a program needs a list of 'actions'");
    Program program;
    for (const toml::node& action : *actions) {
      if (!action.is_table())
        throw toml_.errorAt(action.source(),
                            "an action is like { task = 1, do = \"pause\", ms = 5 }");
      program.push_back(readAction(*action.as_table()));
    }
    if (withinLimits(program).size() != program.size())
      throw toml_.errorAt(table.source(),
                          fmt::format("the limit for a program is {} actions, {} of them faults",
                                      protocol::mostActions, LOCKGAP_MAX_FAULTS));
    return program;
  }

  [[nodiscard]] std::string readText(const toml::table& table, const std::string& key) const {
    const std::string text = key.empty() ? "" : toml_.text(table, key);
    if (text.size() >= sizeof(protocol::Text) || text.find('\0') != std::string::npos)
      throw toml_.errorAt(table.source(),
                          fmt::format("'{}' may have up to {} bytes, and none that is zero", key,
                                      sizeof(protocol::Text) - 1));
    if (text.empty() && !key.empty() && key != "text")
      throw toml_.errorAt(table.source(), "this action needs '" + key + "'");
    return text;
  }

  [[nodiscard]] Action readAction(const toml::table& table) const {
    const auto form = std::ranges::find(forms, toml_.text(table, "do"), &Form::verb);
    if (form == forms.end()) {
      std::vector<std::string> verbs;
      std::ranges::transform(forms, std::back_inserter(verbs), &Form::verb);
      throw toml_.errorAt(table.source(), "'do' must be one of " + join(verbs, ", "));
    }
    std::vector<std::string> keys = form->more;
    keys.insert(keys.end(), {"task", "do", form->file, form->text, form->number});
    std::erase(keys, "");
    toml_.checkKeys(table, keys);

    Action action{static_cast<Verb>(form - forms.begin())};
    action.task = toml_.number(table, "task", 0, protocol::taskCount - 1);
    action.file = readText(table, form->file);
    action.handle = toml_.number(table, "handle", 0, protocol::mostHandles - 1);
    action.text = readText(table, form->text);
    action.number = toml_.number(table, form->number, 0, form->largest);
    action.value = toml_.number(table, table.contains("value") ? "value" : "at");
    if (table.contains("value") && (table.contains("data") || table.contains("keep")))
      throw toml_.errorAt(table.source(), "an ioctl has either a 'value' or 'data'");
    if (table.contains("value"))
      action.argument = Argument::Value;
    else if (toml_.flag(table, "keep"))
      action.argument = Argument::Previous;
    if (const toml::node* data = table.get("data"))
      action.patches = readPatches(*data);
    return action;
  }

  [[nodiscard]] std::vector<Patch> readPatches(const toml::node& data) const {
    const auto mistake = [&] {
      return toml_.errorAt(
          data.source(),
          fmt::format("'data' is a list of up to {} [offset, size, value] within {} bytes, and a "
                      "size is 1 to 8 or \"pointer\"",
                      protocol::mostPatches, protocol::bufferBytes));
    };
    if (!data.is_array() || data.as_array()->size() > protocol::mostPatches)
      throw mistake();
    std::vector<Patch> patches;
    for (const toml::node& node : *data.as_array()) {
      const toml::node_view row(node);
      const bool isPointer = row[1] == "pointer";
      const std::int64_t offset = row[0].value_exact<std::int64_t>().value_or(-1);
      const std::int64_t size = isPointer ? 8 : row[1].value_exact<std::int64_t>().value_or(0);
      const std::optional<std::int64_t> value = row[2].value_exact<std::int64_t>();
      if (!value || row[3] || size < 1 || size > 8 || offset < 0 ||
          offset > std::int64_t{protocol::bufferBytes} - size)
        throw mistake();
      patches.push_back({static_cast<std::uint16_t>(offset),
                         static_cast<std::uint8_t>(isPointer ? 0 : size),
                         static_cast<std::uint64_t>(*value)});
    }
    return patches;
  }

  TomlFile toml_;
};

} // namespace

std::string programsText(const std::vector<Program>& programs,
                         const std::vector<std::string>& heading, const Remark& remark) {
  std::string text;
  for (const std::string& line : heading)
    text += "# " + printable(line) + "\n";
  text += "format = 1\n";
  for (const Program& program : programs) {
    text += "\n[[program]]\nactions = [\n";
    for (const Action& action : program) {
      if (const std::string words = remark ? remark(action) : ""; !words.empty())
        text += "  # " + printable(words) + "\n";
      text += "  " + actionText(action) + ",\n";
    }
    text += "]\n";
  }
  return text;
}

std::vector<Program> parsePrograms(const std::string& text, const std::filesystem::path& file) {
  return ProgramReader(text, file).read();
}

} // namespace lockgap::fuzz
