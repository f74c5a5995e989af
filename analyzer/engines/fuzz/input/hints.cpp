#include "analyzer/engines/fuzz/input/hints.h"

#include <linux/ioctl.h>
#include <linux/sockios.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

namespace lockgap::fuzz {
namespace {

constexpr int mostRepeats = 3;

/// The values of an action that are not in its data.
enum Place : std::int8_t { InNumber = -1, InValue = -2, InText = -3 };

/// One value of a program, or some of its bits.
struct Slot {
  size_t action = 0;
  /// A Place, or an offset in the data.
  int place = 0;
  unsigned size = 8;
  std::uint64_t value = 0;
  std::uint64_t mask = ~std::uint64_t{0};
  unsigned shift = 0;
};

std::uint64_t maskOf(unsigned size) {
  return size >= 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * size)) - 1;
}

bool isKernelAddress(std::uint64_t value) {
  constexpr std::int64_t lowestPlainNumber = -(std::int64_t{1} << 24);
  return value >> 48U == 0xffff && static_cast<std::int64_t>(value) < lowestPlainNumber;
}

/// The agent's buffers begin at a page, high in its address space.
bool isBufferAddress(std::uint64_t value) {
  return value % 4096 == 0 && value >> 38U != 0 && value >> 48U == 0;
}

/// Drivers test the parts of a number, shifted down or where they are.
void addPartsOfNumber(size_t index, std::uint64_t number, std::vector<Slot>& slots) {
  for (const auto& [mask, shift] : {std::pair<std::uint64_t, unsigned>{UINT32_MAX, 0},
                                    {_IOC_NRMASK, _IOC_NRSHIFT},
                                    {_IOC_TYPEMASK, _IOC_TYPESHIFT},
                                    {_IOC_TYPEMASK << _IOC_TYPESHIFT, 0},
                                    {_IOC_SIZEMASK, _IOC_SIZESHIFT},
                                    {_IOC_SIZEMASK << _IOC_SIZESHIFT, 0},
                                    {_IOC_DIRMASK, _IOC_DIRSHIFT},
                                    {std::uint64_t{_IOC_DIRMASK} << _IOC_DIRSHIFT, 0}})
    slots.push_back({index, InNumber, 4, number, mask, shift});
}

void addSlots(const Action& action, size_t index, const std::vector<Member>& fields,
              const std::set<std::uint64_t>& buffers, std::vector<Slot>& slots) {
  if (std::int64_t value = 0;
      action.verb == Verb::Store &&
      std::from_chars(action.text.data(), action.text.data() + action.text.size(), value).ec ==
          std::errc())
    slots.push_back({index, InText, 8, static_cast<std::uint64_t>(value)});
  if (action.verb == Verb::Read || action.verb == Verb::Write)
    slots.push_back({index, InNumber, 8, action.number});
  if (action.verb == Verb::Ioctl && !action.file.starts_with("/sys/"))
    addPartsOfNumber(index, action.number, slots);
  if (action.argument == Argument::Value) {
    slots.push_back({index, InValue, 8, action.value});
    return;
  }
  // The driver may have wanted a plain value.
  for (const std::uint64_t address :
       action.verb == Verb::Ioctl ? buffers : std::set<std::uint64_t>())
    slots.push_back({index, InValue, 8, address});
  for (const Patch& patch : action.patches) {
    // Of ethtool's, the first word is as good as the number.
    if (patch.size != 0 && (patch.offset != 0 || action.number != SIOCETHTOOL))
      slots.push_back({index, patch.offset, patch.size, patch.value});
  }
  for (const Member& field : fields) {
    if (action.argument == Argument::Zeros && field.kind == Member::Kind::Number &&
        field.size <= 8 && std::ranges::count(action.patches, field.offset, &Patch::offset) == 0)
      slots.push_back({index, static_cast<int>(field.offset), field.size, 0});
  }
}

void put(Action& action, const Slot& slot, std::uint64_t value) {
  if (slot.place == InText)
    action.text = std::to_string(static_cast<std::int64_t>(value));
  else if (slot.place == InValue)
    action = {action.verb, action.task,   action.file,     action.handle,
              "",          action.number, Argument::Value, value};
  else if (slot.place == InNumber)
    action.number =
        action.verb == Verb::Ioctl ? value : std::min<std::uint64_t>(value, protocol::bufferBytes);
  else
    action.patch(
        {static_cast<std::uint16_t>(slot.place), static_cast<std::uint8_t>(slot.size), value});
}

} // namespace

std::vector<Program> Hints::from(const Program& program, const std::vector<Comparison>& comparisons,
                                 size_t most) {
  std::set<std::uint64_t> buffers;
  for (const auto& [size, a, b] : comparisons) {
    if (isBufferAddress(a) != isBufferAddress(b))
      buffers.insert(isBufferAddress(a) ? a : b);
  }
  std::vector<Slot> slots;
  for (size_t index = 0; const Action& action : program) {
    const bool hasData =
        action.verb == Verb::Ioctl || (action.verb == Verb::Write && action.text.empty());
    addSlots(action, index++,
             hasData ? repertoire_.fieldsOf(action.verb == Verb::Ioctl ? action : Action())
                     : std::vector<Member>(),
             buffers, slots);
  }

  // A small value is met by chance, in any loop.
  constexpr std::uint64_t smallestRare = 16;
  std::multimap<std::pair<int, std::uint64_t>, std::pair<const Slot*, std::uint64_t>> ranked;
  for (const Slot& slot : slots) {
    for (const auto& [size, a, b] : comparisons) {
      const std::uint64_t mask = slot.mask & maskOf(size) & maskOf(slot.size);
      const std::uint64_t own = (slot.value >> slot.shift) & mask;
      const std::uint64_t other = own == a ? b : a;
      if ((own != a && own != b) || (other & ~mask) != 0 || isKernelAddress(other) ||
          (slot.place == InNumber && own < 2 && std::popcount(mask) > _IOC_DIRBITS))
        continue;
      const std::uint64_t value = slot.place == InValue
                                      ? other
                                      : (slot.value & ~(mask << slot.shift)) | other << slot.shift;
      // The driver's own numbers are all tried anyway, but not in every order.
      const bool isKnown =
          slot.place == InNumber &&
          repertoire_.knows(
              {.verb = Verb::Ioctl, .file = program[slot.action].file, .number = value});
      if (isKnown && (slot.action == 0 || slot.action + 1 != program.size()))
        continue;
      const int doubt = (own < smallestRare || isKnown ? 2 : 0) + (own == 0 ? 1 : 0) +
                        (other < smallestRare ? 1 : 0);
      ranked.insert({{doubt, random_.word()}, {&slot, value}});
    }
  }

  std::vector<Program> hinted;
  for (const auto& [rank, hint] : ranked) {
    if (hinted.size() == most)
      break;
    const auto [slot, value] = hint;
    const Action& action = program[slot->action];
    const std::uint64_t subject = slot->place == InNumber || slot->place == InText
                                      ? std::hash<std::string>()(action.file)
                                      : action.number;
    // The same hint may count in another state.
    if (++given_[{slot->action, subject, slot->place, value}] <= mostRepeats)
      put(hinted.emplace_back(program)[slot->action], *slot, value);
  }
  return hinted;
}

} // namespace lockgap::fuzz
