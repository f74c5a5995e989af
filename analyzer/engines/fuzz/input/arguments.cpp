#include "analyzer/engines/fuzz/input/arguments.h"

#include "analyzer/base/support/text.h"

#include <fcntl.h>
#include <linux/ioctl.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <regex>

namespace lockgap::fuzz {
namespace {

/// Pointers lead to the pages after the argument's own.
constexpr unsigned pageBytes = 4096;

std::uint64_t truncated(std::uint64_t value, unsigned size) {
  return size >= 8 ? value : value & ((std::uint64_t{1} << (8 * size)) - 1);
}

} // namespace

std::uint64_t Arguments::number(unsigned size) {
  const unsigned roll = random_.below(100);
  const std::vector<std::uint64_t>& constants = roll < 35 ? own_.constants : all_.constants;
  std::uint64_t value = random_.lowBelow(10);
  if (roll < 45 && !constants.empty())
    value = random_.among(constants) + (random_.percent(75) ? 0 : random_.among({-1, 1}));
  else if (roll >= (size == 1 ? 80 : 96))
    value = random_.word();
  else if (roll >= 92)
    value = protocol::firstSpareDescriptor + random_.lowBelow(protocol::spareDescriptors);
  else if (roll >= 89)
    value = -1 - random_.lowBelow(4);
  else if (roll >= 75)
    value = (std::uint64_t{1} << random_.lowBelow(std::uint64_t{8} * size)) - random_.below(4) / 3;
  return truncated(value, size);
}

std::string Arguments::filledIn(const std::string& format) {
  static const std::regex conversion(R"(%\*?\d*[hlz]*([a-z]|\[[^\]]*\]))");
  std::string text;
  std::string rest = format;
  for (std::smatch found; std::regex_search(rest, found, conversion); rest = found.suffix()) {
    const bool isWord = found[1] == "s" || found[1].length() > 1;
    const std::string word = own_.keywords.empty() ? "a" : random_.among(own_.keywords);
    text += found.prefix().str() +
            (isWord ? word.substr(0, word.find('%')) : std::to_string(number(2)));
  }
  return text + rest;
}

std::string Arguments::keyword() {
  const std::vector<std::string>& keywords =
      own_.keywords.empty() || random_.percent(10) ? all_.keywords : own_.keywords;
  if (keywords.empty())
    return "a";
  std::string text = filledIn(random_.among(keywords));
  if (text.ends_with('=') || text.ends_with(' '))
    text += std::to_string(number(2));
  else if (random_.percent(15))
    text +=
        " " + (random_.percent(50) ? std::to_string(number(2)) : filledIn(random_.among(keywords)));
  return text.substr(0, sizeof(protocol::Text) - 1);
}

std::string Arguments::textFor(const std::string& shown) {
  if (random_.percent(own_.keywords.empty() ? 5 : 70))
    return keyword();
  const std::vector<std::string> words = split(shown, " \t\n[]");
  const bool showsWords = !words.empty() && printable(words[0]) == words[0];
  std::int64_t value = 0;
  const bool showsNumber =
      showsWords &&
      std::from_chars(shown.data(), shown.data() + shown.size(), value).ec == std::errc();
  if (showsNumber && (value == 0 || value == 1) && random_.percent(60))
    return value == 0 ? "1" : "0";
  if (showsNumber && random_.percent(50)) {
    const auto old = static_cast<std::uint64_t>(value);
    return std::to_string(static_cast<std::int64_t>(
        random_.among<std::uint64_t>({old, old + 1, old - 1, old * 2, old / 2})));
  }
  if (showsWords && !showsNumber && random_.percent(60))
    return printable(random_.among(words)).substr(0, sizeof(protocol::Text) / 2);
  if (random_.percent(25))
    return random_.among({"0", "1", "y", "n"});
  return std::to_string(static_cast<std::int32_t>(number(4)));
}

void Arguments::fillMember(Action& action, const Member& member) {
  if (member.offset >= protocol::bufferBytes)
    return;
  const auto offset = static_cast<std::uint16_t>(member.offset);
  // Many interfaces keep a pointer in a 64-bit number.
  if (random_.percent(member.kind == Member::Kind::Pointer ? 92 : member.size == 8 ? 20 : 0)) {
    const auto target = static_cast<std::uint16_t>(pageBytes * (1 + random_.lowBelow(3)));
    action.patch({offset, 0, target});
    while (random_.percent(40))
      action.patch({static_cast<std::uint16_t>(target + 4 * random_.lowBelow(8)), 4, number(4)});
    return;
  }
  const auto size = static_cast<std::uint8_t>(std::clamp(member.size, 1U, 8U));
  std::uint64_t value = number(size);
  if (member.kind == Member::Kind::Text) {
    const std::string text = random_.percent(50) ? "" : keyword();
    value = 0;
    std::memcpy(&value, text.data(), std::min<size_t>(text.size(), size));
  }
  action.patch({offset, size, value});
}

void Arguments::fill(Action& action, const Ioctl& ioctl) {
  action.patches = ioctl.base;
  action.argument = Argument::Zeros;
  action.value = 0;
  // Some numbers state a size, and are given a plain value all the same.
  const unsigned size = _IOC_SIZE(ioctl.number);
  const unsigned valueChance = ioctl.isTypeSure() ? 1 : size == 0 ? 50 : size <= 8 ? 25 : 1;
  if (!action.file.starts_with("/sys/") && ioctl.base.empty() && random_.percent(valueChance)) {
    action.argument = Argument::Value;
    action.value = number(random_.percent(85) ? 4 : 8);
    return;
  }
  const std::vector<Member> fields = ioctl.fields();
  const size_t chance = random_.among({20U, 50U, 90U});
  for (size_t index = 0; index < fields.size(); ++index) {
    // The first members tend to choose what the call is about, and the last to be reserved.
    if (fields[index].kind == Member::Kind::Pointer || random_.percent(chance * 3 / (3 + index)))
      fillMember(action, fields[index]);
  }
}

void Arguments::vary(Action& action, const Ioctl& ioctl) {
  const std::vector<Member> fields = ioctl.fields();
  if (action.argument == Argument::Value && random_.percent(85)) {
    action.value = number(4);
  } else if (action.argument == Argument::Value || random_.percent(10)) {
    fill(action, ioctl);
  } else if (!action.patches.empty() && random_.percent(20)) {
    Patch& patch = random_.among(action.patches);
    if (patch.size != 0 && (ioctl.base.empty() || patch.offset != 0))
      patch.value ^= std::uint64_t{1} << random_.lowBelow(std::uint64_t{8} * patch.size);
  } else {
    fillMember(action, fields[random_.lowBelow(fields.size())]);
  }
}

void Arguments::fillCall(Action& action) {
  const auto someSize = [&]() -> std::uint64_t {
    return random_.percent(50) ? random_.among({1U, 4U, 8U, 16U, 64U, 512U, 4096U})
                               : number(2) % (protocol::bufferBytes + 1);
  };
  action.patches.clear();
  action.text.clear();
  action.number = 0;
  action.value = 0;
  if (action.verb == Verb::Open) {
    action.number = random_.among({O_RDWR, O_RDWR, O_RDONLY, O_WRONLY});
    for (const int flag : {O_NONBLOCK, O_EXCL, O_ASYNC, O_SYNC})
      action.number |= random_.percent(flag == O_NONBLOCK ? 70 : 20) ? flag : 0;
  } else if (action.verb == Verb::Map) {
    action.number = pageBytes << random_.lowBelow(9);
    action.value = pageBytes * random_.lowBelow(4);
  } else if (action.verb == Verb::Read || action.verb == Verb::Write) {
    action.number = someSize();
    action.value = random_.percent(25) ? someSize() : 0;
  }
  if (action.verb != Verb::Write)
    return;
  if (random_.percent(all_.keywords.empty() ? 0 : 40)) {
    action.text = keyword();
    action.number = action.text.size();
    return;
  }
  while (random_.percent(70)) {
    const auto size = random_.among<std::uint8_t>({1, 2, 4, 4, 8});
    action.patch({static_cast<std::uint16_t>(size * random_.lowBelow(8)), size, number(size)});
  }
}

} // namespace lockgap::fuzz
