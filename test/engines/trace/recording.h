#pragma once

#include "analyzer/engines/trace/detect/races.h"

#include <string>
#include <vector>

namespace lockgap {

/// One access, as a test describes it: `writes("f").under("nic.lock")`.
struct Side {
  struct Lock {
    std::string name;
    bool isShared = false;
    bool isCores = false;
  };

  std::string function;
  bool isWrite = false;
  std::string field = "nic.flags";
  unsigned size = 4;
  unsigned line = 0;
  unsigned bitCount = 0;
  unsigned classFlags = 0;
  std::vector<std::string> traits;
  /// Outermost first.
  std::vector<Lock> locks;
  /// The function that the core called, if that is not `function`.
  std::string caller;
  std::string callback = "net_device_ops.ndo_open";
  bool isCallbackKnown = true;

  [[nodiscard]] Side to(const std::string& name, unsigned bytes = 4) const;
  [[nodiscard]] Side toBitField(const std::string& name) const;
  [[nodiscard]] Side atLine(unsigned number) const;
  [[nodiscard]] Side with(const std::string& trait) const;
  [[nodiscard]] Side flagged(unsigned flags) const;
  [[nodiscard]] Side under(const std::string& lock) const;
  [[nodiscard]] Side underShared(const std::string& lock) const;
  [[nodiscard]] Side underCores(const std::string& lock) const;
  [[nodiscard]] Side calledBy(const std::string& name) const;
  [[nodiscard]] Side through(const std::string& name, bool isKnown) const;
};

Side reads(const std::string& function);
Side writes(const std::string& function);

/// Makes what the pass and the runtime would for a module called my_nic: a site table and records.
class Recording {
public:
  struct Ids {
    std::uint32_t site, path, rootPath, accessClass;
  };

  /// Describes the access and its function in the site table, but never runs them.
  void compile(const Side& side);
  Ids run(const Side& side);
  void meet(Ids earlier, Ids later, unsigned flags = 0);
  void overlap(std::uint32_t path, std::uint32_t otherPath);
  void spread(Ids access);
  /// `awaited` came only after so many stalls of `stalled`.
  void stall(Ids stalled, Ids awaited, unsigned missedChances);
  /// It ran once more, under these locks of the core's. Outermost first.
  void observe(Ids access, const std::vector<ObservedLock>& locks);
  /// Runs both, and lets them meet with their call paths overlapping.
  Recording& race(const Side& earlier, const Side& later);

  [[nodiscard]] std::string siteText() const;
  /// An ELF file that has the site table.
  [[nodiscard]] std::string module() const;
  /// A whole log, with one chunk for each record.
  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::vector<TracedModule> modules() const;
  /// What reading that log would give.
  [[nodiscard]] Log parsed() const;
  [[nodiscard]] std::vector<Finding> findings() const;

  std::vector<lockgap_record> records;
  std::map<std::string, std::string> counters;
  std::map<std::uint32_t, std::string> symbols;
  std::string unitHash = "00000000000000ab";
  std::string kernel = "6.1.0";
  /// Where nic.c and the module were built, and what nic.c held.
  std::string folder = "/nonexistent";
  std::string source;

private:
  std::uint32_t addSite(const std::string& kind, const std::string& members);
  std::uint32_t addFunction(const std::string& name, const Side& side, bool isEntry);
  std::uint32_t addAccess(const Side& side);
  std::uint32_t symbolOf(const std::string& name);
  std::uint32_t say(lockgap_record_kind kind, std::uint64_t key);

  std::vector<std::string> sites_;
  std::map<std::string, std::uint32_t> functions_;
};

std::string logHeader(std::uint32_t version = LOCKGAP_LOG_VERSION, std::uint32_t salt = 0);
std::string chunk(std::uint32_t kind, std::uint32_t sequence, std::string_view payload,
                  std::uint32_t salt = 0);
std::string properties(const std::map<std::string, std::string>& values);
/// As few as the size of a chunk allows.
std::vector<std::string> payloadsOf(const std::vector<lockgap_record>& records);
std::string elfWithSection(const std::string& name, const std::string& contents);

/// Several races with locks, callers, traits and bit-fields.
Recording variedRecording();
/// Reads any bytes as records whose fields are small enough to refer to each other.
std::vector<lockgap_record> recordsFrom(std::string_view bytes);

} // namespace lockgap
