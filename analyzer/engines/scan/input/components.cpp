#include "analyzer/engines/scan/input/components.h"

#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/parallel.h"

#include <algorithm>
#include <numeric>

namespace lockgap::scan {
namespace {

/// What may tie a file to others.
struct Ties {
  bool isSound = false;
  std::string module;
  std::vector<std::string> defined;
  /// Functions that it names and does not have.
  std::vector<std::string> imported;
  std::set<std::string> privateHeaders;
};

Ties tiesOf(const summary::Unit& unit) {
  Ties ties{true, unit.texts[unit.module]};
  std::vector<bool> isImported(unit.texts.size());
  for (const summary::Binding& binding : unit.bindings)
    isImported[binding.function] = true;
  for (const summary::Function& function : unit.functions) {
    for (const Step& step : function.steps)
      isImported[step.name] = isImported[step.name] || step.kind == Step::Kind::Call;
    for (const summary::Argument& argument : function.arguments)
      isImported[argument.name] = isImported[argument.name] || argument.isFunction;
  }
  for (const summary::Function& function : unit.functions) {
    isImported[function.name] = false;
    if (!function.isStatic)
      ties.defined.push_back(unit.texts[function.name]);
  }
  for (Text text = 0; text < unit.texts.size(); ++text) {
    const std::string& name = unit.texts[text];
    if (isImported[text])
      ties.imported.push_back(name);
    else if (const size_t at = name.find(summary::declaredIn); at != std::string::npos)
      ties.privateHeaders.insert(name.substr(at + 1, name.find(summary::within, at) - at - 1));
  }
  return ties;
}

class DisjointSets {
public:
  explicit DisjointSets(size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  size_t find(size_t member) {
    while (parents_[member] != member)
      member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  void join(size_t one, size_t other) {
    one = find(one);
    other = find(other);
    sizes_[other] += one == other ? 0 : sizes_[one];
    parents_[one] = other;
  }
  /// If they were joined.
  size_t sizeOf(const std::set<size_t>& members) {
    std::set<size_t> roots;
    size_t size = 0;
    for (const size_t member : members)
      size += roots.insert(find(member)).second ? sizes_[find(member)] : 0;
    return size;
  }

private:
  std::vector<size_t> parents_;
  std::vector<size_t> sizes_;
};

/// The files of one module, and those that have a private header's types in common.
DisjointSets driversOf(const std::vector<Ties>& files) {
  DisjointSets sets(files.size());
  std::unordered_map<std::string_view, size_t> firstOfModule;
  std::unordered_map<std::string_view, size_t> firstWithHeader;
  for (size_t file = 0; file < files.size(); ++file) {
    if (files[file].isSound)
      sets.join(file, firstOfModule.try_emplace(files[file].module, file).first->second);
    for (const std::string& header : files[file].privateHeaders)
      sets.join(file, firstWithHeader.try_emplace(header, file).first->second);
  }
  return sets;
}

/// A module that others call, with its files that they call and theirs that do.
using Library = std::pair<std::string, std::set<size_t>>;

/// The least used first.
std::vector<Library> librariesOf(const std::vector<Ties>& files) {
  std::unordered_multimap<std::string_view, size_t> definers;
  for (size_t file = 0; file < files.size(); ++file) {
    for (const std::string& name : files[file].defined)
      definers.emplace(name, file);
  }
  std::map<std::string, std::set<size_t>> byName;
  for (size_t file = 0; file < files.size(); ++file) {
    for (const std::string& name : files[file].imported) {
      const auto [first, end] = definers.equal_range(name);
      // Modules may use one name for different functions.
      const bool isOwn = std::any_of(first, end, [&](const auto& definer) {
        return files[definer.second].module == files[file].module;
      });
      for (auto definer = first; definer != end && !isOwn; ++definer)
        byName[files[definer->second].module].insert({file, definer->second});
    }
  }
  std::vector<Library> libraries(byName.begin(), byName.end());
  std::ranges::stable_sort(libraries, {}, [](const Library& each) { return each.second.size(); });
  return libraries;
}

/// A file that another includes is no unit of its own, unless only it compiles.
Component unitsOf(const std::vector<Summarised>& files) {
  std::map<std::string, bool> includerCompiles;
  for (const Summarised& file : files) {
    for (const std::string& name : file.includedSources)
      includerCompiles[name] |= !file.summary.empty();
  }
  Component units;
  for (const Summarised& file : files) {
    const auto includer = includerCompiles.find(file.name);
    if (includer == includerCompiles.end() || !(includer->second || file.summary.empty()))
      units.push_back(&file);
  }
  return units;
}

size_t bytesOf(const Component& files) {
  size_t bytes = 0;
  for (const Summarised* file : files)
    bytes += file->summary.size();
  return bytes;
}

} // namespace

Partition partition(const std::vector<Summarised>& files, unsigned threads, size_t mostFiles) {
  const Component units = unitsOf(files);
  std::vector<Ties> ties(units.size());
  forEachInParallel(units.size(), threads, [&](size_t index) {
    if (const std::optional<summary::Unit> unit = summary::decode(units[index]->summary))
      ties[index] = tiesOf(*unit);
  });
  DisjointSets sets = driversOf(ties);
  Partition result;
  for (const auto& [library, members] : librariesOf(ties)) {
    if (sets.sizeOf(members) > std::max(mostFiles, sets.sizeOf({*members.begin()}))) {
      result.librariesApart.push_back(library);
      continue;
    }
    for (const size_t member : members)
      sets.join(member, *members.begin());
  }
  std::map<size_t, size_t> places;
  for (size_t index = 0; index < units.size(); ++index) {
    if (!ties[index].isSound) {
      result.skipped.push_back(units[index]);
      continue;
    }
    const size_t place = places.try_emplace(sets.find(index), places.size()).first->second;
    result.components.resize(places.size());
    result.components[place].push_back(units[index]);
  }
  std::ranges::stable_sort(result.components, std::greater(), bytesOf);
  return result;
}

void load(const Component& files, Program& program) {
  for (const Summarised* file : files)
    program.add(summary::decode(file->summary).value());
  program.link();
}

} // namespace lockgap::scan
