#include "analyzer/engines/explore/symbols.h"

#include "analyzer/engines/explore/source_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <elfutils/libdwfl.h>

namespace lockgap::explore {
namespace {

/// libdw's own search may ask a server.
int useOnlyTheFile(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                   Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                   GElf_Word /*crc*/, char** /*found*/) {
  return -1;
}

const Dwfl_Callbacks callbacks = {.find_debuginfo = useOnlyTheFile};

/// The symbol that covers the address, and how far into it that lies.
std::pair<std::string, Address> symbolAt(Dwfl_Module* module, Address address) {
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = module == nullptr ? nullptr
                                       : dwfl_module_addrinfo(module, address, &offset, &symbol,
                                                              nullptr, nullptr, nullptr);
  return {name != nullptr && offset < symbol.st_size ? readableName(name) : "", offset};
}

bool isSystemLibrary(const Module& module) {
  const std::string name = module.path.filename();
  return module.path.native().starts_with("/usr/lib") || module.path.native().starts_with("/lib") ||
         name == preloadName;
}

/// For code without lines.
bool isStandardFunction(const std::string& name) {
  constexpr std::array prefixes{"std::", "__gnu_cxx::", "__gthread_", "core::", "alloc::"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

} // namespace

/// What libdw asks for as it unwinds a stack.
struct Symbols::Unwinding {
  static pid_t nextThread(Dwfl* /*session*/, void* symbols, void** thread) {
    return std::exchange(*thread, symbols) == nullptr ? 1 : 0;
  }
  static bool read(Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* word, void* symbols) {
    const std::optional<std::uint64_t> found = static_cast<Symbols*>(symbols)->stackWordAt(address);
    *word = found.value_or(0);
    return found.has_value();
  }
  static bool setRegisters(Dwfl_Thread* thread, void* symbols) {
    const Cpu& state = static_cast<Symbols*>(symbols)->moment_->cpu;
    constexpr std::array inDwarfOrder{Rax, Rdx, Rcx, Rbx, Rsi, Rdi, Rbp, Rsp,
                                      R8,  R9,  R10, R11, R12, R13, R14, R15};
    std::array<Dwarf_Word, inDwarfOrder.size() + 1> values{};
    std::ranges::transform(inDwarfOrder, values.begin(),
                           [&](Register name) { return state.registers[name]; });
    values.back() = state.target;
    return dwfl_thread_state_registers(thread, 0, values.size(), values.data());
  }
  static int addFrame(Dwfl_Frame* frame, void* stack) {
    constexpr size_t deepest = 64;
    auto& calls = *static_cast<std::vector<Address>*>(stack);
    Dwarf_Addr code = 0;
    if (!dwfl_frame_pc(frame, &code, nullptr))
      return DWARF_CB_ABORT;
    calls.push_back(calls.empty() ? code : code - 1);
    return calls.size() < deepest ? DWARF_CB_OK : DWARF_CB_ABORT;
  }

  static constexpr Dwfl_Thread_Callbacks callbacks{
      .next_thread = nextThread, .memory_read = read, .set_initial_registers = setRegisters};
};

Symbols::Symbols(const AddressSpace& space) : space_(space), session_(dwfl_begin(&callbacks)) {
  for (const Module& module : space.modules())
    dwfl_report_elf(session_, module.path.c_str(), module.path.c_str(), -1, module.start, false);
  dwfl_report_end(session_, nullptr, nullptr);
  dwfl_attach_state(session_, nullptr, 1, &Unwinding::callbacks, this);
}

Symbols::~Symbols() {
  dwfl_end(session_);
}

/// As objdump and addr2line count it.
Address Symbols::offsetIn(const Module& module, Address address) {
  return module.start < layout::executable ? address : address - module.start;
}

const Symbols::Described& Symbols::describe(Address code) const {
  const auto [entry, isNew] = described_.try_emplace(code);
  const Module* module = space_.moduleAt(code);
  if (!isNew || module == nullptr)
    return entry->second;
  Dwfl_Module* described = dwfl_addrmodule(session_, code);
  auto& [place, isOwn] = entry->second;
  place = {module->path.filename(), offsetIn(*module, code)};
  place.function = place.symbol = symbolAt(described, code).first;
  const std::vector<SourceLine> lines = sourceLinesOf(described, code);
  const auto own = std::ranges::find_if(
      lines, [](const SourceLine& line) { return !isSystemSource(line.file); });
  isOwn = !isSystemLibrary(*module) &&
          (lines.empty() ? !isStandardFunction(place.symbol) : own != lines.end());
  if (!lines.empty()) {
    const SourceLine& shown = own != lines.end() ? *own : lines.front();
    place.function = shown.function.empty() ? place.symbol : shown.function;
    place.file = shown.file;
    place.line = shown.line;
  }
  return entry->second;
}

std::optional<std::uint64_t> Symbols::stackWordAt(Address address) const {
  const auto isOnStack = [](Address word) {
    return word - layout::stacks < maxThreads * layout::stackRegion && word % 8 == 0 &&
           word % layout::stackRegion >= stackSize;
  };
  if (!isOnStack(address))
    return std::nullopt;
  for (size_t index = changesByWord_.empty() ? 0 : tracking.changeCount;
       index < tracking.changeCount; ++index) {
    if (isOnStack(reinterpret_cast<Address>(tracking.changes[index].word)))
      changesByWord_[tracking.changes[index].word].push_back(index);
  }
  const auto* word = pointerTo<std::uint64_t>(address);
  const std::vector<size_t>& changes = changesByWord_[word];
  const auto next = std::ranges::lower_bound(changes, moment_->changes);
  return next == changes.end() ? *word : tracking.changes[*next].old;
}

Address Symbols::ownCodeFor(Address code, const Moment& moment) const {
  if (code == 0 || describe(code).isOwn)
    return code;
  moment_ = &moment;
  std::vector<Address> stack;
  dwfl_getthread_frames(session_, 1, Unwinding::addFrame, &stack);
  // The outermost may be _start, which is in the program but is nobody's own.
  const auto own = std::ranges::find_if(stack, [&](Address call) { return describe(call).isOwn; });
  return own == stack.end() || (own + 1 == stack.end() && describe(*own).place.line == 0) ? code
                                                                                          : *own;
}

CodePlace Symbols::placeOf(Address code, Address ownCode) const {
  CodePlace place = placeOf(code);
  if (const CodePlace own = placeOf(ownCode); own.line != 0) {
    place.function = own.function;
    place.file = own.file;
    place.line = own.line;
  }
  return place;
}

std::string Symbols::variableAt(Address address) const {
  if (const Module* module = space_.moduleAt(address)) {
    const auto [name, offset] = symbolAt(dwfl_addrmodule(session_, address), address);
    if (name.empty())
      return fmt::format("{}+{:#x}", module->path.filename().string(), offsetIn(*module, address));
    return offset == 0 ? name : fmt::format("{}+{}", name, offset);
  }
  if (address >= layout::stacks && address < layout::words)
    return fmt::format("stack{}-{:#x}", (address - layout::stacks) / layout::stackRegion,
                       layout::stackRegion - address % layout::stackRegion);
  if (address == layout::clockWord)
    return "";
  if (address >= layout::heaps)
    return fmt::format("heap{}+{:#x}", (address - layout::heaps) / layout::heapRegion,
                       address % layout::heapRegion);
  return fmt::format("heap+{:#x}", address - layout::mappings);
}

} // namespace lockgap::explore
