#include "common/program.h"

#include <charconv>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <span>

namespace lockgap::guest {
namespace {

/// Zero unless `text` is a whole number.
unsigned parseCount(std::string_view text) {
  unsigned count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() ? count : 0;
}

} // namespace

int runExerciser(int argc, char** argv, std::string_view operandName,
                 const std::function<void(Clock::duration, const Operands&)>& exercise) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const unsigned milliseconds = arguments.size() < 3 ? 0 : parseCount(arguments[1]);
  if (milliseconds == 0) {
    std::cerr << "usage: " << arguments[0] << " MILLISECONDS " << operandName << "...\n";
    return EXIT_FAILURE;
  }
  try {
    exercise(std::chrono::milliseconds(milliseconds), {arguments.begin() + 2, arguments.end()});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << arguments[0] << ": " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

void tellScript(const std::string& line) {
  std::cout << line << '\n' << std::flush;
}

} // namespace lockgap::guest
