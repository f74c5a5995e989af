#include "analyzer/engines/explore/process/loader.h"

#include "analyzer/base/support/descriptor.h"
#include "analyzer/base/support/error.h"

#include <algorithm>
#include <climits>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <utility>

namespace lockgap::explore {
namespace {

namespace fs = std::filesystem;

/// Fixed, so that the stack is at the same addresses whatever the environment, as a replay needs.
constexpr Address roomForStrings = Address{512} * 1024;
constexpr Address roomForVectors = Address{64} * 1024;
constexpr Address interpreterBase = layout::mappings - (Address{64} << 20U);

class ElfFile {
public:
  explicit ElfFile(const fs::path& path)
      : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_.valid())
      throw Error("cannot read " + path.string() + ": " + std::strerror(errno), "Check the path.");
    if (!read(&header_, sizeof(header_), 0) || std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0)
      throw Error(path.string() + " is not an ELF executable",
                  "Name a compiled program, not a script.");
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_machine != EM_X86_64)
      throw Error(path.string() + " is not for x86-64",
                  "Build it for x86-64: no other processor is supported.");
    segments_.resize(header_.e_phnum);
    if ((header_.e_type != ET_EXEC && header_.e_type != ET_DYN) || segments_.empty() ||
        !read(segments_.data(), segments_.size() * sizeof(Elf64_Phdr), header_.e_phoff))
      throw damaged();
  }

  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }

  [[nodiscard]] std::string interpreter() const {
    const auto segment = std::ranges::find(segments_, PT_INTERP, &Elf64_Phdr::p_type);
    if (segment == segments_.end())
      throw Error(path_.string() + " is statically linked, or a library",
                  "Link it dynamically: its calls of pthreads are found by their names.");
    std::string name(std::min<size_t>(segment->p_filesz, PATH_MAX), '\0');
    if (!read(name.data(), name.size(), segment->p_offset))
      throw damaged();
    name.resize(std::min(name.find('\0'), name.size()));
    if (!name.ends_with("ld-linux-x86-64.so.2"))
      throw Error(path_.string() + " needs the foreign loader " + name, "Link it against glibc.");
    return name;
  }

  /// Returns what was added to its addresses.
  Address map(AddressSpace& space, Address baseIfMovable) const {
    const Address base = header_.e_type == ET_DYN ? baseIfMovable : 0;
    Module module{path_, ~Address{0}, 0};
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD || segment.p_memsz == 0)
        continue;
      const Address start = base + segment.p_vaddr;
      const Address page = start - start % layout::pageSize;
      const Address size = start + segment.p_memsz - page;
      if (segment.p_filesz > segment.p_memsz ||
          page < module.end - std::min(module.end, layout::pageSize) ||
          start + segment.p_memsz > layout::mappings ||
          AddressSpace::protect(page, size, PROT_READ | PROT_WRITE) != 0 ||
          !read(pointerTo(start), segment.p_filesz, segment.p_offset))
        throw damaged();
      if ((segment.p_flags & PF_W) == 0)
        AddressSpace::protect(page, size, PROT_READ);
      module.start = std::min(module.start, page);
      module.end = page + layout::roundedUp(size);
    }
    if (module.end == 0)
      throw damaged();
    space.addModule(module);
    return base;
  }

  [[nodiscard]] Address headersAt(Address base) const {
    const auto segment = std::ranges::find(segments_, PT_LOAD, &Elf64_Phdr::p_type);
    return base + segment->p_vaddr - segment->p_offset + header_.e_phoff;
  }

private:
  [[nodiscard]] bool read(void* to, size_t size, Address offset) const {
    return pread(file_.get(), to, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
  }
  [[nodiscard]] Error damaged() const {
    return {path_.string() + " is damaged, or is no whole program", "Build it again."};
  }

  fs::path path_;
  Descriptor file_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
};

std::vector<std::string> environmentFor(int preload) {
  // By its descriptor, since LD_PRELOAD cannot hold a path with a space.
  std::vector<std::string> variables = {"LD_PRELOAD=/proc/self/fd/" + std::to_string(preload),
                                        "LD_BIND_NOW=1"};
  // Rust's backtrace would map the program's file, and says less than the interleaving does.
  variables.emplace_back("RUST_BACKTRACE=0");
  const std::vector<std::string> imposed = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    if (name.empty() || std::ranges::none_of(
                            imposed, [&](const std::string& own) { return own.starts_with(name); }))
      variables.emplace_back(variable);
  }
  // OpenMP polls 300,000 times before it sleeps. That shows nothing more, and takes a while.
  if (std::getenv("GOMP_SPINCOUNT") == nullptr)
    variables.emplace_back("GOMP_SPINCOUNT=1");
  return variables;
}

} // namespace

LoadedProgram load(AddressSpace& space, const fs::path& path,
                   const std::vector<std::string>& arguments, int preload) {
  const ElfFile program(path);
  const ElfFile interpreter(program.interpreter());
  const Address programBase = program.map(space, layout::executable);
  interpreter.map(space, interpreterBase);

  const Address top = layout::stackOf(0) + stackSize;
  Address nextString = top - roomForStrings;
  std::vector<std::uint64_t> vectors = {arguments.size()};
  const auto place = [&](const std::string& text) {
    if (nextString + text.size() + layout::pageSize >= top ||
        vectors.size() * 8 + layout::pageSize > roomForVectors)
      throw Error("the arguments and the environment are over 500 KB or 7000 strings",
                  "Shorten them.");
    std::memcpy(pointerTo(nextString), text.c_str(), text.size() + 1);
    return std::exchange(nextString, nextString + text.size() + 1);
  };
  const Address randomBytes = place("not at all random");
  for (const std::vector<std::string>& strings : {arguments, environmentFor(preload)}) {
    for (const std::string& text : strings)
      vectors.push_back(place(text));
    vectors.push_back(0);
  }
  // With no vDSO, the clock too is a system call.
  vectors.insert(vectors.end(), {AT_PHDR,   program.headersAt(programBase),
                                 AT_PHENT,  sizeof(Elf64_Phdr),
                                 AT_PHNUM,  program.header().e_phnum,
                                 AT_PAGESZ, layout::pageSize,
                                 AT_BASE,   interpreterBase,
                                 AT_ENTRY,  programBase + program.header().e_entry,
                                 AT_RANDOM, randomBytes,
                                 AT_EXECFN, place(path),
                                 AT_CLKTCK, 100,
                                 AT_NULL,   0});

  Cpu cpu;
  cpu.registers[Rsp] = top - roomForStrings - roomForVectors;
  std::memcpy(pointerTo(cpu.registers[Rsp]), vectors.data(),
              vectors.size() * sizeof(std::uint64_t));
  cpu.target = interpreterBase + interpreter.header().e_entry;
  asm("fxsave64 %0" : "=m"(cpu.vectors));
  constexpr size_t controlWords = 32;
  std::fill(cpu.vectors.begin() + controlWords, cpu.vectors.end(), 0);
  return {cpu, programBase + program.header().e_entry};
}

} // namespace lockgap::explore
