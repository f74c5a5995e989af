#include "analyzer/engines/explore/process/taint.h"

#include <algorithm>
#include <sys/syscall.h>

namespace lockgap::explore {
namespace {

using Arithmetic = DataFlow::Arithmetic;

template <typename Visit> void forEachRegister(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1)
    visit(static_cast<Address>(std::countr_zero(set)));
}

bool isRegister(Address place) {
  return place < layout::first;
}

Address sizeOf(const DataFlow::Operand& operand, const DataFlow& flow, const Cpu& before) {
  return operand.size * (flow.repeats ? before.registers[Rcx] : 1);
}

Address placeOf(const DataFlow::Term& term, const DataFlow& flow, const Cpu& before) {
  if (term.isMemory)
    return flow.load->addressIn(before);
  return term.name ? Address{*term.name} : ~Address{0};
}

/// Nothing for memory that the program has not read before, as that may fault, or that is shared.
std::optional<std::int32_t> valueOf(const DataFlow::Term& term, const DataFlow& flow,
                                    const Cpu& before) {
  if (!term.isMemory)
    return static_cast<std::int32_t>(term.name ? before.registers[*term.name] : term.constant);
  const Address address = flow.load->addressIn(before);
  if (address >= layout::end || address % 4 != 0 || tracking.cells[address / 8].read == 0 ||
      tracking.isShared(address, 1))
    return std::nullopt;
  return *pointerTo<std::int32_t>(address);
}

} // namespace

std::optional<Taint> Taint::between(const Cpu& then, const Cpu& now, const Difference& difference) {
  Taint taint;
  bool fits = !difference.isTooLarge();
  forEachRegister(differingRegisters(then, now), [&](Address bit) {
    const std::uint64_t stride =
        bit < firstVectorBit ? now.registers[bit] - then.registers[bit] : 0;
    fits &= taint.add({bit, static_cast<std::int32_t>(stride)});
  });
  for (const Tracking::Change& change : difference.words()) {
    for (const Address offset : {Address{0}, unitSize}) {
      const auto stride =
          static_cast<std::int32_t>((*change.word >> offset * 8) - (change.old >> offset * 8));
      if (stride != 0)
        fits &= taint.add({reinterpret_cast<Address>(change.word) + offset, stride});
    }
  }
  return fits ? std::optional(taint) : std::nullopt;
}

void Taint::checkStrides(const Taint& changed, int rounds) {
  for (Entry& entry : std::span(entries_).first(count_)) {
    const Entry* total = changed.find(entry.place);
    if (total == nullptr || total->stride != std::int64_t{entry.stride} * rounds)
      entry.stride = 0;
  }
}

const Taint::Entry* Taint::find(Address place) const {
  const auto found = std::ranges::find(entries(), place, &Entry::place);
  return found == entries().end() ? nullptr : &*found;
}

bool Taint::includes(const Taint& other) const {
  return std::ranges::all_of(other.entries(),
                             [&](const Entry& entry) { return find(entry.place) != nullptr; });
}

bool Taint::add(Entry entry) {
  if (find(entry.place) == nullptr && count_ < entries_.size())
    entries_.at(count_++) = entry;
  return find(entry.place) != nullptr;
}

bool Taint::add(const Taint& other, bool withStrides) {
  return std::ranges::all_of(other.entries(), [&](const Entry& entry) {
    return add({entry.place, withStrides ? entry.stride : 0});
  });
}

template <typename Predicate> void Taint::removeIf(Predicate matches) {
  count_ -= std::ranges::remove_if(std::span(entries_).first(count_), matches).size();
}

void Taint::remove(const Taint& other) {
  removeIf([&](const Entry& entry) { return other.find(entry.place) != nullptr; });
}

Taint Taint::alikeIn(const Taint& other) const {
  Taint alike = *this;
  alike.removeIf([&](const Entry& entry) {
    const Entry* same = other.find(entry.place);
    return same == nullptr || entry.stride == 0 || same->stride != entry.stride;
  });
  return alike;
}

std::int64_t Taint::stridesFromZero(const Cpu& now) const {
  for (const auto& [place, stride] : entries()) {
    if (stride != 0)
      return std::int64_t{isRegister(place) ? static_cast<std::int32_t>(now.registers[place])
                                            : *pointerTo<std::int32_t>(place)} /
             stride;
  }
  return 0;
}

void Taint::overwrite(Address start, Address size) {
  removeIf(
      [&](const Entry& entry) { return !isRegister(entry.place) && entry.place - start < size; });
}

std::vector<const Taint::Entry*> Taint::sourcesOf(const DataFlow& flow, const Cpu& before) const {
  RegisterSet reads = flow.reads | (flow.load ? flow.load->registers() : 0);
  // Which arguments the kernel takes is not known, but of those only an exit status can fail a
  // test.
  if (flow.isSystemCall && before.registers[Rax] >= firstRequest)
    reads = bitOf(Rdi) | bitOf(Rsi) | bitOf(Rdx);
  else if (flow.isSystemCall && before.registers[Rax] == SYS_exit_group)
    reads = bitOf(Rdi);
  const Address start = flow.load ? flow.load->addressIn(before) : 0;
  const Address end = flow.load ? start + sizeOf(*flow.load, flow, before) : 0;
  std::vector<const Entry*> sources;
  for (const Entry& entry : entries()) {
    if (isRegister(entry.place) ? (reads >> entry.place & 1U) != 0
                                : entry.place < end && start < entry.place + unitSize)
      sources.push_back(&entry);
  }
  return sources;
}

/// For an instruction whose flags say how the source stands to some other value.
std::optional<Taint::Use> Taint::comparison(const DataFlow& flow, const Cpu& before,
                                            const Entry& source) {
  const std::optional<std::int32_t> first = valueOf(flow.terms[0], flow, before);
  const std::optional<std::int32_t> second = valueOf(flow.terms[1], flow, before);
  if (!first || !second)
    return std::nullopt;
  const bool isFirst = placeOf(flow.terms[0], flow, before) == source.place;
  const bool adds = flow.arithmetic == Arithmetic::Add;
  const std::int64_t result =
      adds ? std::int64_t{*first} + *second : std::int64_t{*first} - *second;
  const std::int64_t stride = isFirst || adds ? source.stride : -std::int64_t{source.stride};
  const bool isPast = result != 0 && (result > 0) == (stride > 0);
  return Use{Use::Kind::Compares,
             isPast ? -1 : (std::abs(result) + std::abs(stride) - 1) / std::abs(stride)};
}

Taint::Use Taint::follow(const DataFlow& flow, const Cpu& before, ThreadId thread) {
  const std::vector<const Entry*> sources = sourcesOf(flow, before);
  const bool steers = flow.jumps || flow.isSystemCall;
  const bool spreads = !sources.empty() && !steers;
  Use use{!sources.empty() && steers ? Use::Kind::Steers : Use::Kind::None};
  RegisterSet results = spreads ? flow.writes : 0;

  // A count stays one as it is copied, or has something added.
  std::int32_t stride = 0;
  if (sources.size() == 1 && sources[0]->stride != 0 && flow.arithmetic != Arithmetic::Other &&
      std::ranges::count(flow.terms, sources[0]->place, [&](const DataFlow::Term& term) {
        return placeOf(term, flow, before);
      }) == 1) {
    const bool isSubtracted = flow.arithmetic == Arithmetic::Subtract &&
                              placeOf(flow.terms[1], flow, before) == sources[0]->place;
    stride = isSubtracted ? -sources[0]->stride : sources[0]->stride;
    if (const auto compared =
            (results & flagsBit) != 0 ? comparison(flow, before, *sources[0]) : std::nullopt) {
      use = *compared;
      results &= ~flagsBit;
    }
  }

  bool fits = true;
  if (flow.store) {
    const Address address = flow.store->addressIn(before);
    const Address size = sizeOf(*flow.store, flow, before);
    const bool isOwn = address - layout::stackOf(thread) < stackSize - layout::descriptorSize &&
                       !tracking.isShared(address, 1);
    fits = !spreads || isOwn;
    forEachRegister(flow.store->registers(), [&](Address bit) { fits &= find(bit) == nullptr; });
    overwrite(address, size);
    // The upper half of a count is the same in every round.
    const Address end = address + (stride != 0 ? 1 : size);
    for (Address unit = address - address % unitSize; spreads && fits && unit < end;
         unit += unitSize)
      fits = add({unit, unit == address ? stride : 0});
  }
  removeIf([&](const Entry& entry) {
    return isRegister(entry.place) && (flow.writes >> entry.place & 1U) != 0;
  });
  forEachRegister(results,
                  [&](Address bit) { fits &= add({bit, bit < firstVectorBit ? stride : 0}); });
  if (flow.returns)
    overwrite(layout::stackOf(thread),
              std::min(before.registers[Rsp] - layout::stackOf(thread), stackSize));
  return fits ? use : Use{Use::Kind::Escapes};
}

} // namespace lockgap::explore
