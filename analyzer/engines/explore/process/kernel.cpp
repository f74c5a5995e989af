#include "analyzer/engines/explore/process/kernel.h"

#include <algorithm>
#include <asm/prctl.h>
#include <csignal>
#include <fcntl.h>
#include <span>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <utility>

namespace lockgap::explore {
namespace {

std::int64_t passOn(const SystemCall& call) {
  const auto& [a, b, c, d, e, f] = call.arguments;
  const long result = syscall(static_cast<long>(call.number), a, b, c, d, e, f);
  return result < 0 ? -errno : result;
}

/// For a call that fills a struct at that argument.
template <typename Result> std::int64_t passOnInto(SystemCall call, size_t argument) {
  Result result{};
  const Address address =
      std::exchange(call.arguments.at(argument), reinterpret_cast<Address>(&result));
  const std::int64_t status = passOn(call);
  return status < 0 ? status : put(address, result);
}

std::int64_t fillRandomly(Address address, size_t size, ThreadId id, Thread& thread) {
  for (size_t byte = 0; byte < size; ++byte) {
    thread.randomState = (thread.randomState + id) * 6364136223846793005U + 1442695040888963407U;
    if (put(address + byte, static_cast<std::uint8_t>(thread.randomState >> 56U)) != 0)
      return -EFAULT;
  }
  return static_cast<std::int64_t>(size);
}

} // namespace

std::optional<std::int64_t> Kernel::call(const SystemCall& call, ThreadId id, Thread& thread) {
  std::optional<std::int64_t> result = aboutProcess(call, id, thread);
  if (!result)
    result = aboutMemory(call, id, thread);
  return result ? result : aboutFiles(call, id);
}

std::optional<std::int64_t> Kernel::aboutProcess(const SystemCall& call, ThreadId id,
                                                 Thread& thread) {
  constexpr std::uint64_t fourCpus = 0xf;
  switch (call.number) {
  case SYS_rt_sigprocmask:
    return put(call.arguments[2], std::uint64_t{0});
  // Faults are the explorer's. Seeing them taken, Rust keeps no shared table of its threads'
  // stacks.
  case SYS_rt_sigaction: {
    const bool isTaken = call.asInt(0) == SIGSEGV || call.asInt(0) == SIGBUS;
    return put(call.arguments[2], std::array<sighandler_t, 4>{isTaken ? SIG_IGN : SIG_DFL});
  }
  case SYS_set_robust_list:
  case SYS_sched_yield:
  case SYS_sched_setaffinity:
  case SYS_sigaltstack:
  case SYS_prctl:
    return 0;
  // glibc does without these.
  case SYS_rseq:
  case SYS_clone3:
    return -ENOSYS;
  case SYS_arch_prctl:
    if (call.arguments[0] != ARCH_SET_FS)
      return -EINVAL;
    lockgap_gate.cpu.fs = call.arguments[1];
    return 0;
  case SYS_set_tid_address:
    // The first is glibc's.
    thread.ownsIdWord = thread.idWord != 0;
    thread.idWord = call.arguments[0];
    return processId + id;
  case SYS_clock_getres:
    return put(call.arguments[1], timespec{0, 1});
  case SYS_getpid:
    return processId;
  case SYS_gettid:
    return processId + id;
  case SYS_getcpu:
    return put(call.arguments[0], id % 4);
  case SYS_sched_getaffinity:
    return put(call.arguments[2], fourCpus) < 0 ? -EFAULT : std::int64_t{sizeof(fourCpus)};
  case SYS_prlimit64:
    return put(call.arguments[3], rlimit{stackSize, stackSize});
  case SYS_getrandom:
    return fillRandomly(call.arguments[0], call.arguments[1], id, thread);
  case SYS_getuid:
  case SYS_geteuid:
  case SYS_getgid:
  case SYS_getegid:
  case SYS_sched_get_priority_min:
  case SYS_sched_get_priority_max:
    return passOn(call);
  case SYS_uname:
  case SYS_sysinfo:
    return isExploring_ ? std::nullopt : std::optional(passOn(call));
  default:
    return std::nullopt;
  }
}

std::optional<std::int64_t> Kernel::aboutMemory(const SystemCall& call, ThreadId id,
                                                Thread& thread) {
  const auto& [address, size, protection, flags, file, offset] = call.arguments;
  const bool isAnonymous = (flags & MAP_ANONYMOUS) != 0;
  switch (call.number) {
  // The preloaded allocator needs no break.
  case SYS_brk:
  case SYS_madvise:
    return 0;
  case SYS_mprotect:
    if ((protection & PROT_EXEC) != 0 && space_.moduleAt(address) == nullptr)
      return std::nullopt;
    return isExploring_ ? 0 : AddressSpace::protect(address, size, call.asInt(2));
  case SYS_munmap:
    return isExploring_ || space_.moduleAt(address) != nullptr ? 0
                                                               : AddressSpace::unmap(address, size);
  case SYS_mmap:
    break;
  default:
    return std::nullopt;
  }
  if (isAnonymous && (protection & PROT_EXEC) != 0)
    return std::nullopt;
  if (!isExploring_)
    return space_.map(address, size, call.asInt(2), call.asInt(3), call.asInt(4), offset);
  if (!isAnonymous || (flags & MAP_FIXED) != 0 || size > layout::heapRegion - thread.heapUsed)
    return std::nullopt;
  return layout::heapOf(id) +
         std::exchange(thread.heapUsed, thread.heapUsed + layout::roundedUp(size));
}

std::int64_t Kernel::write(int file, Address bytes, size_t size) {
  if (size != 0 && !AddressSpace::isAccessible(bytes, size))
    return -EFAULT;
  if (isExploring_)
    files_.write(file, {pointerTo<char>(bytes), size});
  else
    writeThrough(file, {pointerTo<char>(bytes), size});
  return static_cast<std::int64_t>(size);
}

std::optional<std::int64_t> Kernel::aboutFiles(const SystemCall& call, ThreadId id) {
  const int file = call.asInt(0);
  switch (call.number) {
  case SYS_write:
    return write(file, call.arguments[1], call.arguments[2]);
  case SYS_writev: {
    std::int64_t total = 0;
    for (const iovec& piece : std::span(pointerTo<iovec>(call.arguments[1]), call.arguments[2]))
      total += write(file, reinterpret_cast<Address>(piece.iov_base), piece.iov_len);
    return total;
  }
  // So that it buffers its output in one way, wherever the report goes.
  case SYS_ioctl:
    return -ENOTTY;
  case SYS_newfstatat:
    return file >= 0 && file <= STDERR_FILENO ? -EBADF : passOnInto<struct stat>(call, 2);
  case SYS_fstat:
    return file <= STDERR_FILENO ? -EBADF : passOnInto<struct stat>(call, 1);
  // Rust's runtime asks for no events, to see that the standard files are open.
  case SYS_poll:
    return isExploring_ || call.asInt(2) != 0 ? std::nullopt : std::optional(passOn(call));
  case SYS_getcwd:
    if (!AddressSpace::isAccessible(call.arguments[0], call.arguments[1]))
      return -EFAULT;
    tracking.keep(pointerTo(call.arguments[0]), call.arguments[1]);
    return passOn(call);
  case SYS_access:
  case SYS_faccessat:
    return passOn(call);
  case SYS_close:
    return file <= STDERR_FILENO || isExploring_ ? 0 : passOn(call);
  case SYS_fsync:
  case SYS_fdatasync:
    return 0;
  default:
    break;
  }
  if (isExploring_)
    return aboutFilesWhileExploring(call, id);

  // The dynamic loader finds $ORIGIN by this.
  if (call.number == SYS_readlink &&
      std::string_view(pointerTo<char>(call.arguments[0])) == "/proc/self/exe")
    return program_.native().copy(pointerTo<char>(call.arguments[1]), call.arguments[2]);
  constexpr std::array harmless = {
      SYS_open,   SYS_openat,   SYS_read,  SYS_pread64,  SYS_pwrite64,   SYS_lseek,
      SYS_stat,   SYS_lstat,    SYS_statx, SYS_readlink, SYS_getdents64, SYS_fcntl,
      SYS_unlink, SYS_unlinkat, SYS_mkdir, SYS_rename,   SYS_ftruncate,  SYS_chdir};
  return std::ranges::count(harmless, call.number) != 0 ? std::optional(passOn(call))
                                                        : std::nullopt;
}

std::optional<std::int64_t> Kernel::aboutFilesWhileExploring(const SystemCall& call, ThreadId id) {
  const int file = call.asInt(0);
  switch (call.number) {
  case SYS_openat:
    if (!AddressSpace::isAccessible(call.arguments[1], 1))
      return -EFAULT;
    return files_.open(id, file, pointerTo<char>(call.arguments[1]), call.asInt(2), call.asInt(3));
  case SYS_read:
    if (files_.wasWritten(file))
      return std::nullopt;
    return AddressSpace::isAccessible(call.arguments[1], call.arguments[2])
               ? files_.read(file, call.arguments[1], call.arguments[2])
               : -EFAULT;
  // Each file is a stream now. stdio tries to seek when it opens or closes one, and does without.
  case SYS_lseek:
    return call.asInt(2) == SEEK_SET ? std::nullopt : std::optional<std::int64_t>(-ESPIPE);
  default:
    return std::nullopt;
  }
}

std::string nameOfSystemCall(std::uint64_t number) {
#define LOCKGAP_NAME(name) {SYS_##name, #name}
  static const std::map<std::uint64_t, const char*> names = {
      LOCKGAP_NAME(read),           LOCKGAP_NAME(lseek),
      LOCKGAP_NAME(mmap),           LOCKGAP_NAME(mprotect),
      LOCKGAP_NAME(mremap),         LOCKGAP_NAME(poll),
      LOCKGAP_NAME(ppoll),          LOCKGAP_NAME(select),
      LOCKGAP_NAME(pselect6),       LOCKGAP_NAME(pipe),
      LOCKGAP_NAME(pipe2),          LOCKGAP_NAME(dup),
      LOCKGAP_NAME(dup2),           LOCKGAP_NAME(socket),
      LOCKGAP_NAME(socketpair),     LOCKGAP_NAME(clone),
      LOCKGAP_NAME(fork),           LOCKGAP_NAME(vfork),
      LOCKGAP_NAME(execve),         LOCKGAP_NAME(wait4),
      LOCKGAP_NAME(kill),           LOCKGAP_NAME(tgkill),
      LOCKGAP_NAME(futex),          LOCKGAP_NAME(alarm),
      LOCKGAP_NAME(unlink),         LOCKGAP_NAME(rename),
      LOCKGAP_NAME(fcntl),          LOCKGAP_NAME(eventfd2),
      LOCKGAP_NAME(epoll_create1),  LOCKGAP_NAME(timer_create),
      LOCKGAP_NAME(ptrace),         LOCKGAP_NAME(membarrier),
      LOCKGAP_NAME(nanosleep),      LOCKGAP_NAME(clock_nanosleep),
      LOCKGAP_NAME(rt_sigtimedwait)};
#undef LOCKGAP_NAME
  const auto name = names.find(number);
  return name == names.end() ? std::to_string(number)
                             : std::string(name->second) + " (" + std::to_string(number) + ")";
}

} // namespace lockgap::explore
