#include "analyzer/engines/explore/source_lines.h"

#include "analyzer/base/support/text.h"

#include <algorithm>
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <filesystem>
#include <llvm/Demangle/Demangle.h>
#include <memory>

namespace lockgap::explore {
namespace {

/// Adds the inlined calls around the address, the innermost first. dwarf_getscopes() would not do:
/// it misses a lambda, whose entry lies in a function that does not cover it.
bool findInlinedCalls(Dwarf_Die* parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  for (int end = dwarf_child(parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    const bool isInlined = tag == DW_TAG_inlined_subroutine;
    const bool covers = (isInlined || tag == DW_TAG_subprogram) && dwarf_haspc(&child, address) > 0;
    if (isInlined && !covers)
      continue;
    if (findInlinedCalls(&child, address, calls) || covers) {
      if (isInlined)
        calls.push_back(child);
      return true;
    }
  }
  return false;
}

std::string textAt(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
  return text == nullptr ? "" : text;
}

Dwarf_Word numberAt(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
  return number;
}

std::string unescapedRust(std::string name) {
  constexpr std::array<std::array<const char*, 2>, 9> escapes{{{"_$", "$"},
                                                               {"$LT$", "<"},
                                                               {"$GT$", ">"},
                                                               {"$RF$", "&"},
                                                               {"$C$", ","},
                                                               {"$u20$", " "},
                                                               {"$u7b$", "{"},
                                                               {"$u7d$", "}"},
                                                               {"..", "::"}}};
  for (const auto& [escape, text] : escapes)
    name = replaceAll(name, escape, text);
  return name;
}

} // namespace

std::vector<SourceLine> sourceLinesOf(Dwfl_Module* module, Address code) {
  // Clang writes no table from addresses to files, so each is asked in turn.
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr;
       module != nullptr && (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    Dwarf_Line* line =
        dwarf_haspc(unit, code - bias) > 0 ? dwarf_getsrc_die(unit, code - bias) : nullptr;
    const char* file = line == nullptr ? nullptr : dwarf_linesrc(line, nullptr, nullptr);
    int number = 0;
    Dwarf_Files* files = nullptr;
    if (file == nullptr || dwarf_lineno(line, &number) != 0 ||
        dwarf_getsrcfiles(unit, &files, nullptr) != 0)
      continue;

    std::vector<SourceLine> lines{{"", file, static_cast<unsigned>(number)}};
    std::vector<Dwarf_Die> calls;
    findInlinedCalls(unit, code - bias, calls);
    for (Dwarf_Die& call : calls) {
      const std::string symbol = textAt(&call, DW_AT_linkage_name);
      lines.back().function = symbol.empty() ? textAt(&call, DW_AT_name) : readableName(symbol);
      file = dwarf_filesrc(files, numberAt(&call, DW_AT_call_file), nullptr, nullptr);
      lines.push_back({"", file == nullptr ? "" : file,
                       static_cast<unsigned>(numberAt(&call, DW_AT_call_line))});
    }
    return lines;
  }
  return {};
}

bool isSystemSource(const std::string& file) {
  constexpr std::array folders{"/usr/include/", "/usr/lib/",    "/usr/src/rustc", "/rustc/",
                               "/rust/deps/",   "library/std/", "library/core/",  "library/alloc/"};
  const std::string path = std::filesystem::path(file).lexically_normal();
  return std::ranges::any_of(folders,
                             [&](const char* folder) { return path.starts_with(folder); }) ||
         path.find("/include/c++/") != std::string::npos ||
         path.find("/lib/rustlib/") != std::string::npos;
}

std::string readableName(std::string symbol) {
  symbol.resize(std::min(symbol.find('@'), symbol.size()));
  if (symbol.starts_with("_R"))
    return llvm::demangle(symbol);
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  // clang numbers the pieces of a variable that it has split.
  if (!demangled && symbol.starts_with("_Z") && symbol.find('.') != std::string::npos)
    return readableName(symbol.substr(0, symbol.rfind('.')));
  std::string name = demangled ? demangled.get() : symbol;
  // Rust's older symbols end in a hash.
  constexpr size_t hashLength = std::string_view("::h0123456789abcdef").size();
  if (symbol.ends_with('E') && name.size() > hashLength &&
      name.compare(name.size() - hashLength, 3, "::h") == 0)
    return unescapedRust(name.substr(0, name.size() - hashLength));
  int depth = 0;
  for (size_t at = name.ends_with(')') ? name.size() : 0; at-- > 0;) {
    depth += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0);
    if (depth == 0)
      return name.substr(0, at);
  }
  return name;
}

} // namespace lockgap::explore
