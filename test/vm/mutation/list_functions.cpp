// Prints the names of the functions that ran in a recorded run.

#include "analyzer/engines/trace/analyze.h"
#include "analyzer/engines/trace/detect/coverage.h"

#include <iostream>
#include <span>

int main(int count, char** arguments) try {
  for (const char* log : std::span(arguments, count).subspan(1)) {
    for (const std::string& function : lockgap::functionsThatRan(lockgap::AnalyzedLog(log).trace))
      std::cout << function << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
