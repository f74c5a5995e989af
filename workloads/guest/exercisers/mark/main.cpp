// Marks the start or the end of a stretch that a benchmark counts.
#include "mark/mark.h"

int main() {
  constexpr auto bytes = lockgap::guest::markInstruction;
  asm volatile(".byte %c0, %c1, %c2, %c3, %c4, %c5, %c6"
               :
               : "n"(+bytes[0]), "n"(+bytes[1]), "n"(+bytes[2]), "n"(+bytes[3]), "n"(+bytes[4]),
                 "n"(+bytes[5]), "n"(+bytes[6]));
}
