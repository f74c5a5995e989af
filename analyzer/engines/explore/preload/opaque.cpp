// Library functions that guard their own data. Each runs as one step, and its accesses are not
// explored.

#include "analyzer/engines/explore/preload/preload.h"

#include <array>
#include <cstdio>
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void _IO_doallocbuf(FILE* file);

namespace lockgap::explore {
namespace {

// clang-format off
constexpr std::array anyCall = {
    "pthread_create", "pthread_join", "pthread_detach", "pthread_key_create", "pthread_getattr_np",
    "printf", "fprintf", "vprintf", "vfprintf", "__printf_chk", "__fprintf_chk", "__vprintf_chk",
    "__vfprintf_chk", "dprintf", "puts", "fputs", "putchar", "putc", "fputc", "putwc", "fwrite",
    "fflush", "perror", "fopen", "fdopen", "fclose", "fread", "fgets", "getc", "fgetc", "getchar",
    "ungetc", "getline", "getdelim", "__isoc99_scanf", "__isoc99_fscanf", "__isoc23_scanf",
    "__isoc23_fscanf", "setvbuf", "__cxa_atexit", "__cxa_thread_atexit_impl", "localtime",
    "localtime_r", "gmtime_r", "strerror", "dlsym", "dl_iterate_phdr", "__tls_get_addr",
    // std::endl fills a table of the locale's on first use.
    "_ZNKSt5ctypeIcE13_M_widen_initEv"};

/// Of std::ostream. Only the standard streams may be used by several threads at once.
constexpr std::array onStandardStream = {
    "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c",
    "_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_",
    "_ZNSo9_M_insertIbEERSoT_", "_ZNSo9_M_insertIlEERSoT_", "_ZNSo9_M_insertImEERSoT_",
    "_ZNSo9_M_insertIxEERSoT_", "_ZNSo9_M_insertIyEERSoT_", "_ZNSo9_M_insertIdEERSoT_",
    "_ZNSo9_M_insertIeEERSoT_", "_ZNSo9_M_insertIPKvEERSoT_", "_ZNSolsEi", "_ZNSolsEs",
    "_ZNSolsEPSt15basic_streambufIcSt11char_traitsIcEE", "_ZNSo3putEc", "_ZNSo5writeEPKcl",
    "_ZNSo5flushEv"};
// clang-format on

} // namespace

void announceOpaqueFunctions() {
  for (const char* name : anyCall)
    request(Request::Opaque, addressOf(dlsym(RTLD_NEXT, name)));
  for (const char* name : onStandardStream)
    request(Request::Opaque, addressOf(dlsym(RTLD_DEFAULT, name)), 1);
  for (const char* name : {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"})
    request(Request::StandardStream, addressOf(dlsym(RTLD_DEFAULT, name)));
  // The program must not find the error of a name that is not there.
  dlerror();
  // Or the first thread to print would take it from its own heap, and shift what it allocates next.
  _IO_doallocbuf(stdout);
}

} // namespace lockgap::explore
