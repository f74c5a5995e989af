// Compiled without vector registers, which hold the program's values while this runs.

#include "analyzer/engines/explore/process/tracking.h"

#include "analyzer/engines/explore/x86/gate.h"

namespace lockgap::explore {

Tracking tracking;

namespace {

constexpr unsigned timeBits = 24;
constexpr std::uint32_t timeMask = (1U << timeBits) - 1;
constexpr std::uint32_t severalReaders = 0x7fU << timeBits;
/// In Cell::read, so that an address is listed once.
constexpr std::uint32_t suspectBit = 1U << 31U;

[[gnu::always_inline]] inline void keepWord(std::uint64_t* word) {
  tracking.changes[tracking.changeCount] = {word, *word};
  ++tracking.changeCount;
}

[[gnu::always_inline]] inline std::uint32_t currentEpoch() {
  return tracking.thread << timeBits | (*tracking.clock)[tracking.thread];
}

bool isOrdered(std::uint32_t epoch) {
  const std::uint32_t thread = epoch >> timeBits;
  return epoch == 0 || (epoch != severalReaders && (epoch & timeMask) <= (*tracking.clock)[thread]);
}

[[gnu::noinline]] void noteUse(Tracking::Cell& cell, Address address, std::uint32_t epoch,
                               bool writes) {
  if ((cell.read & suspectBit) != 0 ||
      (!writes && cell.read == severalReaders && isOrdered(cell.written)))
    return;
  keepWord(reinterpret_cast<std::uint64_t*>(&cell));
  if (!isOrdered(cell.written) || (writes && !isOrdered(cell.read))) {
    cell.read |= suspectBit;
    tracking.suspect(address);
  } else if (writes) {
    cell = {epoch, epoch};
  } else {
    cell.read = isOrdered(cell.read) ? epoch : severalReaders;
  }
}

/// What glibc does to its own data is under its own locks.
bool isRuntimesOwn(Address address) {
  if (address - layout::stacks < layout::words - layout::stacks)
    return address % layout::stackRegion >= layout::stackRegion - layout::descriptorSize;
  for (const auto& [start, end] : tracking.runtimeModules) {
    if (address >= start && address < end)
      return true;
  }
  return false;
}

[[gnu::always_inline]] inline void track(const Site& site, Address address, bool isHidden) {
  const bool isNoted = !isHidden && (site.origin & IsExplored) != 0 &&
                       ((site.origin & IsRuntime) == 0 || !isRuntimesOwn(address));
  const std::uint32_t epoch = currentEpoch();
  for (Address word = address & ~Address{7}; word < address + site.size; word += 8) {
    Tracking::Cell& cell = tracking.cells[word / 8];
    if (isNoted && (site.writes ? cell.written != epoch || cell.read != epoch : cell.read != epoch))
      noteUse(cell, word, epoch, site.writes);
    if (site.writes)
      keepWord(pointerTo<std::uint64_t>(word));
  }
}

} // namespace

void Tracking::keep(const void* start, size_t size) {
  const auto address = reinterpret_cast<Address>(start);
  for (Address word = address & ~Address{7}; word < address + size; word += 8)
    keepWord(pointerTo<std::uint64_t>(word));
}

void Tracking::rollBackTo(size_t count) {
  while (changeCount > count) {
    const Change& change = changes[--changeCount];
    // A write that faulted has an entry too.
    if (*change.word != change.old)
      *change.word = change.old;
  }
}

void Tracking::dropRepeatedChanges(size_t firstKept, size_t first) {
  size_t end = first;
  for (size_t index = first; index < changeCount; ++index) {
    size_t same = firstKept;
    while (same < end && changes[same].word != changes[index].word)
      ++same;
    if (same == end)
      changes[end++] = changes[index];
  }
  changeCount = end;
}

bool Tracking::isShared(Address address, unsigned size) const {
  for (Address word = address / 8; word <= (address + size - 1) / 8; ++word) {
    if ((cells[word].written & sharedBit) != 0)
      return true;
  }
  return false;
}

Address Tracking::unobservedWord(const Site& site, Address address) const {
  if (!isAlone || !site.reads)
    return 0;
  for (Address word = address / 8; word <= (address + site.size - 1) / 8; ++word) {
    if ((cells[word].written & sharedBit) != 0 && cells[word].read != currentEpoch())
      return word * 8;
  }
  return 0;
}

void Tracking::suspect(Address word) {
  if (suspectCount < maxSuspects)
    suspects[suspectCount++] = word;
}

void Tracking::noteObserved(Address word) {
  keep(&cells[word / 8], sizeof(Cell));
  cells[word / 8].read = currentEpoch();
}

void Tracking::notePrivate(const Site& site, Address address) {
  track(site, address, hides(site));
}

namespace {

[[gnu::noinline, gnu::no_caller_saved_registers]] bool mustStopAtAnyAccess() {
  const Site& site = tracking.sites[cpu.site];
  const Address address = cpu.address;
  if (address >= layout::end - layout::pageSize || tracking.changeCount >= Tracking::maxChanges ||
      site.bitRegister != 0)
    return true;

  if (tracking.opaqueFrame != 0 &&
      cpu.registers[Rsp] + (site.isReturn ? 1 : 0) > tracking.opaqueFrame)
    tracking.opaqueFrame = 0;
  const bool hidden = tracking.hides(site);
  if (hidden ? tracking.unobservedWord(site, address) != 0
             : tracking.isShared(address, site.size) ||
                   (site.isLocked && tracking.mayHaveBufferedStores))
    return true;
  // If it faults, it must do so now: the explorer will touch it if it turns out to be shared.
  // In assembly, since the address may be null, and C++ lets the compiler assume that it is not.
  if (!hidden) {
    asm volatile("cmpb $0, (%0)" : : "r"(address) : "cc", "memory");
    if (site.writes)
      asm volatile("orb $0, (%0)" : : "r"(address) : "cc", "memory");
  }
  track(site, address, hidden);
  return false;
}

} // namespace

/// Most accesses are to one private word, of which there is nothing new to note. They are dealt
/// with here, with few registers to save.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::no_caller_saved_registers]] bool lockgap_must_stop_at_access() {
  const Site& site = tracking.sites[cpu.site];
  const Address address = cpu.address;
  if (address >= layout::end - layout::pageSize || address % 8 + site.size > 8 || site.isLocked ||
      site.bitRegister != 0 || tracking.opaqueFrame != 0)
    return mustStopAtAnyAccess();
  const Tracking::Cell& cell = tracking.cells[address / 8];
  if ((cell.written & Tracking::sharedBit) != 0 ||
      (!tracking.isAlone &&
       (cell.read != currentEpoch() || (site.writes && cell.written != cell.read))))
    return mustStopAtAnyAccess();
  if (!site.writes)
    return false;
  if (tracking.changeCount >= Tracking::maxChanges)
    return true;
  keepWord(pointerTo<std::uint64_t>(address & ~Address{7}));
  return false;
}

} // namespace lockgap::explore
