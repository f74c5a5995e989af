#include "analyzer/base/support/json_text.h"

namespace lockgap {
namespace {

constexpr size_t deepestNesting = 64;
constexpr size_t mostContainers = 16'000'000;

void checkShape(std::string_view text) {
  size_t depth = 0;
  size_t containers = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      inString = !inString;
    } else if (inString) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      if (++depth > deepestNesting)
        throw std::invalid_argument("the limit for nesting is " + std::to_string(deepestNesting));
      if (++containers > mostContainers)
        throw std::invalid_argument("the limit for lists and objects is " +
                                    std::to_string(mostContainers));
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
}

} // namespace

nlohmann::json parseJson(std::string_view text) {
  checkShape(text);
  return nlohmann::json::parse(text);
}

} // namespace lockgap
