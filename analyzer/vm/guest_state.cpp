#include "analyzer/vm/guest_state.h"

#include "analyzer/base/support/text.h"

#include <cstdlib>
#include <map>

namespace lockgap {

void GuestState::readStatus(std::string_view line) {
  static const std::map<std::string, GuestStage> stages = {{"loading", GuestStage::Loading},
                                                           {"working", GuestStage::Working},
                                                           {"unloading", GuestStage::Unloading},
                                                           {"done", GuestStage::Done}};
  std::vector<std::string> words = split(line, " \r");
  words.resize(std::max<size_t>(words.size(), 2));
  const std::string& event = words[0];
  if (const auto found = stages.find(event); found != stages.end()) {
    stage = found->second;
  } else if (event == "recording") {
    recording = true;
  } else if (event == "load-failed") {
    failedToLoad = words[1];
  } else if (event == "unload-failed") {
    failedToUnload.push_back(words[1]);
  } else if (event == "workload-exit") {
    workloadStatus = static_cast<int>(std::strtol(words[1].c_str(), nullptr, 10));
  } else if (event == "workload-stopped") {
    workloadStopped = true;
  } else if (event == "workload-blocked") {
    workloadBlockedIn = join({words.begin() + 1, words.end()}, " ");
  } else if (event == "request") {
    requests.push_back(words[1]);
  } else if (event == "tainted") {
    taint = std::strtoul(words[1].c_str(), nullptr, 10);
  }
}

} // namespace lockgap
