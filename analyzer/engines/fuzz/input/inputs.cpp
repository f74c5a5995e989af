#include "analyzer/engines/fuzz/input/inputs.h"

#include "analyzer/base/knowledge/fault_point.h"
#include "analyzer/base/support/json_text.h"

#include <fmt/format.h>
#include <linux/ioctl.h>

#include <algorithm>

namespace lockgap::fuzz {
namespace {

using nlohmann::json;

template <typename Value> void addDistinct(std::vector<Value>& values, const json& more) {
  for (const json& value : more)
    values.push_back(value.get<Value>());
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

void addVocabulary(Vocabulary& vocabulary, const json& description) {
  addDistinct(vocabulary.constants, description.at("constants"));
  addDistinct(vocabulary.keywords, description.at("keywords"));
}

Member memberOf(const json& row) {
  static const std::map<std::string, Member::Kind> kinds{{"number", Member::Kind::Number},
                                                         {"pointer", Member::Kind::Pointer},
                                                         {"text", Member::Kind::Text}};
  return {row.at(0), row.at(1), row.at(2), kinds.at(row.at(3))};
}

} // namespace

bool Ioctl::isTypeSure() const {
  const unsigned size = _IOC_SIZE(number);
  return !members.empty() &&
         (!base.empty() || std::ranges::all_of(members, [&](const Member& member) {
           return member.offset <= size;
         }));
}

std::vector<Member> Ioctl::fields() const {
  if (isTypeSure())
    return members;
  constexpr unsigned usualSize = 64;
  constexpr unsigned mostWords = 64;
  const unsigned size = _IOC_SIZE(number) != 0 ? _IOC_SIZE(number)
                        : members.empty()      ? usualSize
                                               : 4;
  std::vector<Member> words;
  if (size == 8)
    words.push_back({"", 0, 8});
  for (unsigned offset = base.empty() ? 0 : 4; offset < size && words.size() < mostWords;
       offset += 4)
    words.push_back({"", offset, std::min(4U, size - offset)});
  words.insert(words.end(), members.begin(), members.end());
  return words;
}

void Inputs::add(const std::string& listing) {
  const json unit = parseJson(listing);
  addVocabulary(vocabulary, unit);
  for (const json& attribute : unit.at("attributes"))
    addVocabulary(attributes[attribute.at("name")], attribute);
  for (const json& name : unit.at("faults"))
    faultPoints[knowledge::idOfFaultPoint(name.get<std::string>())] = name;
  for (const json& description : unit.at("ioctls")) {
    Ioctl& ioctl = ioctls[description.at("number")];
    ioctl.number = description.at("number");
    addVocabulary(ioctl.vocabulary, description);
    if (!ioctl.members.empty())
      continue;
    ioctl.function = description.at("function");
    ioctl.type = description.value("type", "");
    for (const json& row : description.value("members", json::array()))
      ioctl.members.push_back(memberOf(row));
  }
}

std::string Inputs::describe(const Action& action) const {
  const auto found = ioctls.find(static_cast<std::uint32_t>(action.number));
  if (action.verb != Verb::Ioctl || found == ioctls.end())
    return {};
  const auto& [number, ioctl] = *found;
  constexpr std::array macros{"_IO", "_IOW", "_IOR", "_IOWR"};
  const int type = _IOC_TYPE(number);
  std::string words = fmt::format(
      "{}({}, {}{}) in {}()", macros.at(_IOC_DIR(number)),
      std::isalnum(type) != 0 ? fmt::format("'{:c}'", type) : fmt::format("{:#x}", type),
      _IOC_NR(number), !ioctl.isTypeSure() ? "" : ", struct " + ioctl.type, ioctl.function);
  for (const Patch& patch : action.patches) {
    const auto member = std::ranges::find(ioctl.members, patch.offset, &Member::offset);
    if (member != ioctl.members.end() && patch.size != 0 && ioctl.isTypeSure())
      words += fmt::format(" .{} = {:#x}", member->name, patch.value);
  }
  return words;
}

} // namespace lockgap::fuzz
