#include "analyzer/base/knowledge/rule_files.h"

#include "analyzer/base/knowledge/sentence.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/toml_file.h"

#include <algorithm>

namespace lockgap::knowledge {
namespace {

namespace fs = std::filesystem;
using Kind = Mention::Kind;

constexpr const char* seeTheManual = "See docs/knowledge.md for the format.";

struct NameList {
  Names Table::* names;
  /// Nothing if the kernel's headers cannot show it.
  std::optional<Kind> kind;
};

const std::map<std::string, NameList> nameLists{
    {"embedded_types", {&Table::embeddedTypes, Kind::Type}},
    {"lock_types", {&Table::lockTypes, Kind::Type}},
    {"unshared_types", {&Table::unsharedTypes, Kind::Type}},
    {"statistics_types", {&Table::statisticsTypes, Kind::Type}},
    {"request_types", {&Table::requestTypes, Kind::Type}},
    {"unshared_buffers", {&Table::unsharedBuffers, Kind::Member}},
    {"unshared_results", {&Table::unsharedResults, Kind::Function}},
    {"private_results", {&Table::privateResults, Kind::Function}},
    {"kernel_globals", {&Table::kernelGlobals, Kind::Function}},
    {"per_cpu_anchors", {&Table::perCpuAnchors, Kind::Function}},
    {"cpu_numbers", {&Table::cpuNumbers, Kind::Member}},
    {"printers", {&Table::printers, Kind::Function}},
    {"lock_assertions", {&Table::lockAssertions, Kind::Function}},
    {"lock_questions", {&Table::lockQuestions, Kind::Function}},
    {"freeing_functions", {&Table::freeingFunctions}},
    {"device_writers", {&Table::deviceWriters}},
    {"sizing_functions", {&Table::sizingFunctions}},
    {"submitting_functions", {&Table::submittingFunctions, Kind::Function}},
    {"cancelling_functions", {&Table::cancellingFunctions, Kind::Function}},
    {"completions", {&Table::completions, Kind::Member}},
    {"opening_callbacks", {&Table::openingCallbacks, Kind::Member}},
    {"closing_callbacks", {&Table::closingCallbacks, Kind::Member}},
    {"starting_callbacks", {&Table::startingCallbacks}},
    {"stopping_callbacks", {&Table::stoppingCallbacks}},
    {"request_callbacks", {&Table::requestCallbacks}},
    {"binding_callbacks", {&Table::bindingCallbacks}},
    {"power_callbacks", {&Table::powerCallbacks}},
    {"observing_callbacks", {&Table::observingCallbacks}},
    {"linking_functions", {&Table::linkingFunctions, Kind::Function}},
    {"unlinking_functions", {&Table::unlinkingFunctions, Kind::Function}},
    {"releasing_functions", {&Table::releasingFunctions, Kind::Function}},
    {"flushing_functions", {&Table::flushingFunctions, Kind::Function}},
    {"waits_for_interrupts", {&Table::waitsForInterrupts, Kind::Function}},
    {"spinlock_functions", {&Table::spinlockFunctions}},
    {"rwlock_functions", {&Table::rwlockFunctions}},
    {"mutex_functions", {&Table::mutexFunctions}},
    {"rwsem_functions", {&Table::rwsemFunctions}},
    {"sleeping_locks", {&Table::sleepingLocks}},
    {"sleeping_functions", {&Table::sleepingFunctions}},
    {"sleeping_callbacks", {&Table::sleepingCallbacks}},
    {"allocating_functions", {&Table::allocatingFunctions}},
    {"never_sleeping", {&Table::neverSleeping}},
    {"atomic_functions", {&Table::atomicFunctions}},
    {"waits_for_background", {&Table::waitsForBackground}},
    {"waits_for_callbacks", {&Table::waitsForCallbacks}},
    {"ioctl_callbacks", {&Table::ioctlCallbacks, Kind::Member}},
    {"keyword_functions", {&Table::keywordFunctions, Kind::Function}},
    {"attribute_types", {&Table::attributeTypes, Kind::Type}},
    {"file_creators", {&Table::fileCreators, Kind::Function}},
    {"macro_globals", {&Table::macroGlobals}},
    {"immediate_callbacks", {&Table::immediateCallbacks}},
    {"chained_callbacks", {&Table::chainedCallbacks}}};

/// Takes `from 6.7`, `until 6.6` or `6.2 to 6.8`.
bool isInRange(const std::vector<std::string>& words, KernelSeries series) {
  std::optional<KernelSeries> first;
  std::optional<KernelSeries> last;
  if (words.size() == 2 && words[0] == "from")
    std::tie(first, last) = std::pair(parseSeries(words[1]), KernelSeries{~0U, 0});
  else if (words.size() == 2 && words[0] == "until")
    std::tie(first, last) = std::pair(KernelSeries{0, 0}, parseSeries(words[1]));
  else if (words.size() == 3 && words[1] == "to")
    std::tie(first, last) = std::pair(parseSeries(words[0]), parseSeries(words[2]));
  if (!first || !last || *last < *first)
    throw Mistake("a range of kernels is like 'from 6.7', 'until 6.6' or '6.2 to 6.8'");
  return *first <= series && series <= *last;
}

/// Takes a range of kernels off the end of a sentence. True if there is none, or the series is in
/// it.
bool takeRange(std::string& sentence, KernelSeries series) {
  std::vector<std::string> words = split(sentence, " ");
  if (words.size() < 3 || !parseSeries(words.back()))
    return true;
  const auto range = words.end() - (words[words.size() - 2] == "to" ? 3 : 2);
  sentence = join({words.begin(), range}, " ");
  return isInRange({range, words.end()}, series);
}

/// Takes each `with CONFIG_X` and `without CONFIG_X` off the end of `words`.
std::map<std::string, bool> takeOptions(std::vector<std::string>& words) {
  std::map<std::string, bool> options;
  while (words.size() >= 2 && words.back().starts_with("CONFIG_")) {
    const std::string& preposition = words[words.size() - 2];
    if (preposition != "with" && preposition != "without")
      throw Mistake("an option follows 'with' or 'without'");
    options[words.back()] = preposition == "with";
    words.resize(words.size() - 2);
  }
  return options;
}

bool isNamePattern(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
           std::string_view("_.*#()/-").find(character) != std::string_view::npos;
  });
}

/// What a callback's name says that the kernel has. Nothing for a module's own two.
std::optional<std::pair<Kind, std::string>> subjectOfCallback(const std::string& name) {
  constexpr std::string_view byType = "function(";
  if (name == "module.init" || name == "module.exit")
    return std::nullopt;
  if (name.starts_with(byType) && name.ends_with(')'))
    return {{Kind::Type, name.substr(byType.size(), name.size() - byType.size() - 1)}};
  if (const size_t hash = name.find('#'); hash != std::string::npos)
    return {{Kind::Function, name.substr(0, hash)}};
  if (name.find('.') == std::string::npos)
    throw Mistake("a callback is 'struct.member', 'function#argument' or 'function(struct)'");
  return {{Kind::Member, name}};
}

class RuleFile {
public:
  RuleFile(const std::string& text, const fs::path& file, KernelSeries series, bool isUsers,
           Knowledge& knowledge)
      : toml_(text, file, "knowledge file", seeTheManual), series_(series), isUsers_(isUsers),
        knowledge_(knowledge) {}

  void read() {
    const toml::table& top = toml_.table();
    toml_.checkKeys(top, {"format", "headers", "define", "names", "call", "callback", "fault"});
    takeNames(top, "headers", "",
              [](const std::string& name) { return std::optional(std::pair(Kind::Header, name)); });
    if (const toml::table* definitions = section("define"))
      readDefinitions(*definitions);
    if (const toml::table* lists = section("names"))
      readNameLists(*lists);
    for (const toml::table* rule : toml_.tables("call"))
      readCall(*rule);
    for (const toml::table* rule : toml_.tables("callback"))
      readCallback(*rule);
    for (const toml::table* rule : toml_.tables("fault"))
      readFault(*rule);
  }

private:
  using Classify = std::function<std::optional<std::pair<Kind, std::string>>(const std::string&)>;

  [[nodiscard]] const toml::table* section(const std::string& key) const {
    const toml::node* node = toml_.table().get(key);
    if (node != nullptr && !node->is_table())
      throw toml_.errorAt(node->source(), "this part must begin with [" + key + "]");
    return node == nullptr ? nullptr : node->as_table();
  }

  /// Runs `action`, and blames `node` for its mistakes.
  template <typename Action> auto at(const toml::node& node, Action action) const {
    try {
      return action();
    } catch (const Mistake& mistake) {
      throw toml_.errorAt(node.source(), mistake.what());
    }
  }

  /// Calls `use` with each string of a list, and its node.
  template <typename Use>
  void forEachText(const toml::table& table, const std::string& key, Use use) const {
    const std::vector<std::string> texts = toml_.texts(table, key);
    for (size_t index = 0; index < texts.size(); ++index) {
      const toml::node& node = *table[key][index].node();
      at(node, [&] { use(texts[index], node); });
    }
  }

  void mention(Kind kind, const std::string& name, const toml::node& node,
               std::map<std::string, bool> options = {}) {
    if (applies_)
      knowledge_.mentions.push_back({kind, name, toml_.placeOf(node.source()), std::move(options)});
  }

  /// A name may be followed by the kernels that must have it, or by `optional`.
  Names takeNames(const toml::table& table, const std::string& key, const std::string& prefix,
                  const Classify& classify) {
    Names names;
    forEachText(table, key, [&](const std::string& text, const toml::node& node) {
      const std::vector<std::string> words = split(text, " ");
      if (words.empty() || !isNamePattern(prefix + words[0]))
        throw Mistake("a name has letters, digits and _, and * for any text");
      names.push_back(prefix + words[0]);
      std::vector<std::string> range(words.begin() + 1, words.end());
      std::map<std::string, bool> options = takeOptions(range);
      const bool isRequired =
          range.empty() || (range != Names{"optional"} && isInRange(range, series_));
      if (const auto subject = classify(names.back()); subject && isRequired)
        mention(subject->first, subject->second, node, std::move(options));
    });
    return names;
  }

  void readDefinitions(const toml::table& definitions) {
    for (const auto& [name, value] : definitions) {
      if (const std::string key(name.str()); value.is_array())
        groups_[key] = toml_.texts(definitions, key);
      else
        objects_[key] = toml_.text(definitions, key);
    }
    for (const auto& [name, text] : objects_) {
      at(*definitions.get(name), [&, &text = text] {
        Phrase phrase(text, objects_);
        phrase.object();
        phrase.expectEnd();
      });
    }
  }

  void readNameLists(const toml::table& lists) {
    Names keys;
    for (const auto& [key, list] : nameLists)
      keys.push_back(key);
    // Stored files may still have it.
    keys.emplace_back("life_cycle_words");
    toml_.checkKeys(lists, keys);
    for (const auto& [key, list] : nameLists) {
      const Names names = takeNames(lists, key, "", [kind = list.kind](const std::string& name) {
        return kind ? std::optional(std::pair(*kind, name)) : std::nullopt;
      });
      std::ranges::copy(names, std::back_inserter(knowledge_.table.*list.names));
    }
  }

  void beginRule(const toml::table& rule, Names keys, const std::string& needed = "does") {
    keys.insert(keys.end(), {"names", "kernels", needed});
    toml_.checkKeys(rule, keys);
    if (toml_.texts(rule, "names").empty() || !rule.contains(needed))
      throw toml_.errorAt(rule.source(), "a rule needs 'names' and '" + needed + "'");
    const std::string range = toml_.text(rule, "kernels");
    applies_ = !rule.contains("kernels") ||
               at(*rule.get("kernels"), [&] { return isInRange(split(range, " "), series_); });
  }

  void mentionObject(const Object& object, const toml::node& node) {
    if (object.root == Object::Root::PointerCall || object.root == Object::Root::NumberCall)
      mention(Kind::Function, object.symbol, node);
    for (const Object::Step& step : object.steps)
      mention(step.kind == Object::Step::Kind::Element ? Kind::Type : Kind::Member, step.name,
              node);
  }

  Meaning readSentences(const toml::table& rule, Subject subject) {
    Meaning meaning;
    forEachText(rule, "does", [&](const std::string& text, const toml::node& node) {
      const size_t first = meaning.effects.size();
      const auto group = groups_.find(text);
      for (std::string sentence : group == groups_.end() ? Names{text} : group->second) {
        Meaning elsewhere;
        const bool holdsHere = takeRange(sentence, series_);
        addSentence(sentence, subject, objects_, holdsHere ? meaning : elsewhere);
      }
      if (meaning.effects.size() > mostEffects)
        throw Mistake("the limit for a rule is " + std::to_string(mostEffects) + " effects");
      for (size_t index = first; index < meaning.effects.size(); ++index)
        forEachObject(meaning.effects[index],
                      [&](const Object& object) { mentionObject(object, node); });
    });
    return meaning;
  }

  template <typename Rule>
  void add(Rules<Rule>& rules, Rule made, const Names& names, const toml::table& rule) {
    if (!applies_)
      return;
    if (rules.size() == mostRules)
      throw toml_.errorAt(rule.source(),
                          "the limit is " + std::to_string(mostRules) + " rules of each kind");
    if (const std::string twice = rules.add(std::move(made), names, isUsers_); !twice.empty())
      throw toml_.errorAt(rule.source(), "another rule is for '" + twice + "' on this kernel too");
  }

  Names takeFunctions(const toml::table& rule) {
    return takeNames(rule, "names", "", [](const std::string& name) {
      return std::optional(std::pair(Kind::Function, name));
    });
  }

  void readFault(const toml::table& rule) {
    beginRule(rule, {"returns", "clears"}, "kind");
    FaultRule fault{toml_.text(rule, "kind")};
    if (rule.contains("returns") == rule.contains("clears"))
      throw toml_.errorAt(rule.source(), "a fault has either 'returns' or 'clears'");
    if (rule.contains("clears"))
      fault.clears = toml_.number(rule, "clears", 0, mostArguments);
    else if (rule["returns"] != "null")
      fault.returns = toml_.number(rule, "returns");
    add(knowledge_.table.faults, std::move(fault), takeFunctions(rule), rule);
  }

  void readCall(const toml::table& rule) {
    beginRule(rule, {"keeps_body"});
    const Names names = takeFunctions(rule);
    Meaning meaning = readSentences(rule, Subject::Call);
    add(knowledge_.table.calls,
        {std::move(meaning.effects), meaning.transition, toml_.flag(rule, "keeps_body")}, names,
        rule);
  }

  static Activities activitiesOf(const std::string& word) {
    if (const std::optional<Activities> found = activitiesNamed(word))
      return *found;
    throw Mistake("no activity is called '" + word + "'");
  }

  [[nodiscard]] Activity readActivity(const toml::table& rule) const {
    Activity made{.removes = toml_.flag(rule, "removes")};
    if (rule.contains("activity"))
      made.is =
          at(*rule.get("activity"), [&] { return activitiesOf(toml_.text(rule, "activity")); });
    if (rule.contains("context"))
      made.context = toml_.text(rule, "context");
    if (made.context != "task" && made.context != "softirq" && made.context != "hardirq")
      throw toml_.errorAt(rule.get("context")->source(), "a context is task, softirq or hardirq");
    forEachText(rule, "stopped", [&](const std::string& word, const toml::node&) {
      made.stopped |= activitiesOf(word);
    });
    return made;
  }

  void readReason(const toml::table& rule) {
    const std::string reason = toml_.text(rule, "because");
    const size_t colon = reason.find(": ");
    if (colon == std::string::npos || !isNamePattern(reason.substr(0, colon)) ||
        !isNamePattern(reason.substr(colon + 2)))
      throw toml_.errorAt((rule.contains("because") ? *rule.get("because") : rule).source(),
                          "a callback's rule names the core function that justifies it, like "
                          "because = \"net/core/dev.c: __dev_open\"");
    mention(Kind::Reason, reason, *rule.get("because"));
  }

  void readCallback(const toml::table& rule) {
    beginRule(rule, {"of", "because", "activity", "context", "stopped", "removes"});
    const std::string owner = toml_.text(rule, "of");
    const Names names =
        takeNames(rule, "names", owner.empty() ? "" : owner + ".", subjectOfCallback);
    readReason(rule);
    Meaning meaning = readSentences(rule, Subject::Callback);
    const bool isWide = std::ranges::any_of(names, hasWildcard);
    if (isWide && std::ranges::any_of(meaning.effects, [](const Effect& effect) {
          return effect.verb == Verb::Lock && (effect.lockFlags & LOCKGAP_LOCK_OPTIONAL) == 0;
        }))
      throw toml_.errorAt(rule.source(), "a wildcard must not promise a lock, since the next "
                                         "kernel may add a callback without it: list the names, "
                                         "or say 'may hold'");
    add(knowledge_.table.callbacks,
        {std::move(meaning.effects), readActivity(rule), !isWide || meaning.holdsNothingElse},
        names, rule);
  }

  static constexpr int mostArguments = 15;
  static constexpr size_t mostEffects = 32;
  static constexpr size_t mostRules = 10'000;

  TomlFile toml_;
  KernelSeries series_;
  bool isUsers_;
  Knowledge& knowledge_;
  Definitions objects_;
  std::map<std::string, Names> groups_;
  /// Whether the rule that is being read is for this kernel.
  bool applies_ = true;
};

} // namespace

void addRuleFile(const std::string& text, const fs::path& file, KernelSeries series, bool isUsers,
                 Knowledge& knowledge) {
  RuleFile(text, file, series, isUsers, knowledge).read();
}

Knowledge readKnowledge(const fs::path& own, const fs::path& users, KernelSeries series) {
  std::map<fs::path, std::pair<fs::path, bool>> files;
  for (const fs::path& folder : {own, users}) {
    if (folder.empty())
      continue;
    const std::vector<fs::path> found = matchingPaths(folder, "*.toml");
    if (found.empty())
      throw Error(folder.string() + " is not a folder with .toml files of rules", seeTheManual);
    for (const fs::path& file : found)
      files[file.filename()] = {file, folder == users};
  }
  Knowledge knowledge;
  for (const auto& [name, file] : files)
    addRuleFile(readFile(file.first, limits::knowledge), file.first, series, file.second,
                knowledge);
  return knowledge;
}

} // namespace lockgap::knowledge
