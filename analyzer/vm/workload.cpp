#include "analyzer/vm/workload.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/vm/devices/catalog.h"
#include "analyzer/vm/subject.h"

namespace lockgap {
namespace {

constexpr int defaultDuration = 10;

void addScript(GuestImage& image, const char* path, const std::string& script) {
  for (const char* shell : {"bash", "dash"}) {
    if (script.starts_with("#!") && script.find(shell) < script.find('\n')) {
      image.addProgram(shell);
    }
  }
  image.addFile(path, script, true);
}

} // namespace

Workload::Workload(const RunOptions& options, const Target& target)
    : duration_(options.duration), isUsers_(!options.workload.empty()),
      file_(isUsers_ ? options.workload : target.profile.workload) {
  if (file_.empty()) {
    file_ = anyWorkload();
  }
  script_ = withUnixLineEnds(readFile(file_, limits::workload));
  if (script_.find('\0') != std::string::npos) {
    throw Error("the workload " + file_.string() + " is not a shell script",
                "To run a program, list it in a profile's `programs` and call it from a script.");
  }
  if (options.build.forFuzzing) {
    // The agent has the steps of a shipped workload. Another may be needed to make the devices.
    preparation_ = isShipped() ? "" : script_;
    file_ = resource("guest/fuzz.sh");
    script_ = readFile(file_);
    hasAgent_ = true;
  }
  if (hasAgent_ || (!isUsers_ && file_ == anyWorkload())) {
    tools_ = readCatalog(resourceDirectory()).tools;
  }
  if (isUsers_) {
    // What a user's own workload can count on, where it is to be had.
    tools_.programs.insert(tools_.programs.end(),
                           {"ip", "tc", "ethtool", "iperf3", "netperf", "netserver", "aplay",
                            "arecord", "amixer", "iw"});
    tools_.files.insert(tools_.files.end(), {"/usr/share/alsa/alsa.conf", "/usr/share/alsa/[cp]*"});
  }
}

int Workload::duration(const Profile& profile) const {
  return duration_.value_or(profile.duration.value_or(defaultDuration));
}

bool Workload::isShipped() const {
  return !isUsers_ && isShippedWorkload(file_);
}

// A busy host may make a shipped workload wait long for a link or a stream. A user's may be
// endless, or finite and long.
int Workload::limit(const Profile& profile) const {
  const int seconds = duration(profile);
  if (hasAgent_) {
    // The host ends it.
    return 2 * longestDuration;
  }
  if (isShipped()) {
    return seconds + 600;
  }
  if (!isUsers_) {
    return seconds + 30;
  }
  return duration_ ? seconds + 10 : std::max(seconds + 10, 60);
}

void Workload::addTo(GuestImage& image, const Profile& profile) const {
  for (const std::string& program : profile.programs) {
    // What only the replaced workload needed may be missing.
    image.addProgram(!isUsers_ || program.ends_with('?') ? program : program + "?");
  }
  for (const std::string& program : tools_.programs) {
    image.addProgram(program + "?");
  }
  for (const Profile* owner : {&profile, &tools_}) {
    for (const std::string& pattern : owner->files) {
      image.addFiles(pattern);
    }
  }
  addScript(image, "/lockgap/workload", script_);
  if (!preparation_.empty()) {
    addScript(image, "/lockgap/preparation", preparation_);
  }
  image.addFile("/etc/lockgap/setup", join(profile.setup, "\n") + "\n");
}

} // namespace lockgap
