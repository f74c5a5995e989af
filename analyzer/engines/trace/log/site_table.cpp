#include "analyzer/engines/trace/log/site_table.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/json_text.h"
#include "runtime-kmod/abi.h"

#include <cereal/external/base64.hpp>
#include <fmt/format.h>
#include <gelf.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace lockgap {
namespace {

using nlohmann::json;

constexpr int newestFormat = 2;
constexpr const char* rebuild =
    "Name the .ko that 'lockgap build' or 'lockgap run' made, with --module.";

Site::Kind kindNamed(const std::string& name) {
  static const std::map<std::string, Site::Kind> kinds{
      {"function", Site::Kind::Function}, {"call", Site::Kind::Call},
      {"read", Site::Kind::Read},         {"write", Site::Kind::Write},
      {"lock", Site::Kind::Lock},         {"slot", Site::Kind::Callback}};
  return kinds.at(name);
}

/// The library would convert a number such as 1e99, which is undefined.
void checkNumbers(const json& unit) {
  for (std::vector<const json*> pending{&unit}; !pending.empty();) {
    const json& value = *pending.back();
    pending.pop_back();
    if (value.is_number_float())
      throw std::invalid_argument("not a whole number");
    if (!value.is_structured())
      continue;
    for (const json& inner : value)
      pending.push_back(&inner);
  }
}

Site siteOf(const json& description, const json& files) {
  Site site;
  site.kind = kindNamed(description.at("kind"));
  site.name = description.value("name", "");
  site.traits = Traits::fromWords(description.value("traits", std::vector<std::string>()));
  site.size = description.value("size", std::uint64_t{0});
  if (const auto bits = description.find("bits"); bits != description.end()) {
    site.firstBit = bits->at(0);
    site.bitCount = bits->at(1);
  }
  if (description.contains("parameter"))
    site.parameter = description.at("parameter").get<unsigned>();
  site.arguments = description.value("arguments", std::map<unsigned, std::string>());
  const auto frames = description.find("frames");
  if (frames == description.end())
    return site;
  for (const json& frame : *frames) {
    const json& file = files.at(frame.at(1).get<size_t>());
    if (!file.contains("kernel"))
      site.frames.push_back({frame.at(0), file.at("name"), frame.at(2)});
    else if (site.frames.empty())
      site.helper = frame.at(0);
  }
  return site;
}

std::uint64_t addUnit(const json& unit, const std::string& name, SiteTable& table) {
  if (unit.at("format") > newestFormat)
    throw Error(fmt::format("{} was built by a newer lockgap", name),
                "Analyse it with that version.");
  checkNumbers(unit);
  const json& files = unit.at("files");
  const std::filesystem::path root = unit.at("root").get<std::string>();
  for (const json& file : files) {
    if (file.contains("crc32"))
      table.sources[file.at("name")] = {root / file.at("name").get<std::string>(),
                                        file.at("crc32")};
  }
  if (unit.contains("summary"))
    table.summaries.push_back(cereal::base64::decode(unit.at("summary").get<std::string>()));
  if (unit.contains("inputs"))
    table.inputs.push_back(unit.at("inputs").dump());
  for (const json& site : unit.at("sites")) {
    table.sites.push_back(siteOf(site, files));
    // Format 1 does not say which accesses are at a cursor, so any may be.
    if (unit.at("format") == 1 && table.sites.back().isAccess())
      table.sites.back().traits.add(Trait::AtCursor);
  }
  constexpr int hexadecimal = 16;
  return std::stoull(unit.at("hash").get<std::string>(), nullptr, hexadecimal);
}

std::optional<std::string_view> sectionOf(Elf* elf, std::string_view wanted) {
  size_t names = 0;
  if (elf == nullptr || elf_getshdrstrndx(elf, &names) != 0)
    return std::nullopt;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    const char* name = gelf_getshdr(section, &header) == nullptr
                           ? nullptr
                           : elf_strptr(elf, names, header.sh_name);
    const Elf_Data* data =
        name != nullptr && name == wanted ? elf_getdata(section, nullptr) : nullptr;
    if (data != nullptr && data->d_buf != nullptr)
      return std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
  }
  return std::nullopt;
}

} // namespace

SiteTable parseSiteTable(std::string_view text, const std::string& name) {
  SiteTable table;
  std::uint64_t buildId = 0;
  try {
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      buildId = lockgap_add_to_build_id(buildId, addUnit(parseJson(line), name, table));
    }
  } catch (const json::exception&) {
    throw Error(fmt::format("the site table of {} is damaged", name), rebuild);
  } catch (const std::logic_error&) {
    throw Error(fmt::format("the site table of {} is damaged", name), rebuild);
  }
  table.buildId = fmt::format("{:016x}", buildId);
  return table;
}

SiteTable siteTableOfModule(std::string image, const std::string& name) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(image.data(), image.size()),
                                                     elf_end);
  const std::optional<std::string_view> text = sectionOf(elf.get(), LOCKGAP_SITES_SECTION);
  if (!text)
    throw Error(fmt::format("{} does not match the log: it is not an instrumented module", name),
                rebuild);
  return parseSiteTable(*text, name);
}

} // namespace lockgap
