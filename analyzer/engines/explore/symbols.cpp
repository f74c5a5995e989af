#include "analyzer/engines/explore/symbols.h"

#include <fmt/core.h>

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <memory>

namespace lockgap::explore {
namespace {

/// libdw's own search may ask a server.
int useOnlyTheFile(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                   Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                   GElf_Word /*crc*/, char** /*found*/) {
  return -1;
}

const Dwfl_Callbacks callbacks = {.find_debuginfo = useOnlyTheFile};

/// Without its version, and without the parameters of a C++ function.
std::string readable(std::string symbol) {
  symbol.resize(std::min(symbol.find('@'), symbol.size()));
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  std::string name = demangled ? demangled.get() : symbol;
  int depth = 0;
  for (size_t at = name.ends_with(')') ? name.size() : 0; at-- > 0;) {
    depth += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0);
    if (depth == 0)
      return name.substr(0, at);
  }
  return name;
}

/// The symbol that covers the address, and how far into it that lies.
std::pair<std::string, Address> symbolAt(Dwfl_Module* module, Address address) {
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = module == nullptr ? nullptr
                                       : dwfl_module_addrinfo(module, address, &offset, &symbol,
                                                              nullptr, nullptr, nullptr);
  return {name != nullptr && offset < symbol.st_size ? readable(name) : "", offset};
}

} // namespace

Symbols::Symbols(const AddressSpace& space) : space_(space), session_(dwfl_begin(&callbacks)) {
  for (const Module& module : space.modules())
    dwfl_report_elf(session_, module.path.c_str(), module.path.c_str(), -1, module.start, false);
  dwfl_report_end(session_, nullptr, nullptr);
}

Symbols::~Symbols() {
  dwfl_end(session_);
}

/// As objdump and addr2line count it.
Address Symbols::offsetIn(const Module& module, Address address) {
  return module.start < layout::executable ? address : address - module.start;
}

CodePlace Symbols::placeOf(Address code) const {
  const Module* module = space_.moduleAt(code);
  if (module == nullptr)
    return {};
  Dwfl_Module* described = dwfl_addrmodule(session_, code);
  CodePlace place{module->path.filename(), offsetIn(*module, code),
                  symbolAt(described, code).first};
  // Clang writes no table from addresses to files, so each is asked in turn.
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr;
       described != nullptr && (unit = dwfl_module_nextcu(described, unit, &bias)) != nullptr;) {
    Dwarf_Line* line =
        dwarf_haspc(unit, code - bias) > 0 ? dwarf_getsrc_die(unit, code - bias) : nullptr;
    const char* file = line == nullptr ? nullptr : dwarf_linesrc(line, nullptr, nullptr);
    if (int number = 0; file != nullptr && dwarf_lineno(line, &number) == 0) {
      place.file = file;
      place.line = number;
      break;
    }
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
  if (address >= layout::heaps)
    return fmt::format("heap{}+{:#x}", (address - layout::heaps) / layout::heapRegion,
                       address % layout::heapRegion);
  return fmt::format("heap+{:#x}", address - layout::mappings);
}

} // namespace lockgap::explore
