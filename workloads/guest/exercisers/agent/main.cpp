// The guest's side of `lockgap fuzz`: runs the programs that the host sends, and answers with what
// the driver did.

#include "agent/link_options.h"
#include "agent/tasks.h"
#include "classes/attributes.h"
#include "common/attribute_files.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <iostream>
#include <set>

namespace lockgap::guest {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using protocol::Errand;
using protocol::Health;

const fs::path stallSetting = "/sys/module/lockgap/parameters/linger_us";

/// The memory of QEMU's ivshmem device.
protocol::Channel& findChannel() {
  for (const fs::path& device : entriesOf("/sys/bus/pci/devices")) {
    if (readAttribute(device / "vendor") != "0x1af4\n" ||
        readAttribute(device / "device") != "0x1110\n")
      continue;
    writeAttribute(device / "enable", "1");
    // On arm64 only the first allows accesses that are not aligned.
    for (const char* name : {"resource2_wc", "resource2"}) {
      void* memory = ::mmap(nullptr, protocol::channelBytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                            Descriptor(device / name, O_RDWR).number(), 0);
      auto* channel = static_cast<protocol::Channel*>(memory);
      if (memory != MAP_FAILED && channel->magic == protocol::magic)
        return *channel;
    }
  }
  throw std::runtime_error("cannot map the memory that the host shares");
}

template <std::size_t Capacity>
void fill(protocol::Bytes<Capacity>& bytes, const std::string& text) {
  bytes.size = text.copy(bytes.data.data(), Capacity);
}

template <std::size_t Capacity>
void fill(protocol::Bytes<Capacity>& bytes, const Descriptor& file) {
  bytes.size = file.read(bytes.data.data(), Capacity);
}

template <std::size_t Capacity>
void send(const protocol::Bytes<Capacity>& bytes, const Descriptor& file) {
  for (std::size_t sent = 0, more = 1; sent < bytes.size && more > 0; sent += more)
    more = file.write(bytes.data.data() + sent, bytes.size - sent);
}

std::string listAttributes(const Inventory::Stock& stock) {
  std::set<fs::path> roots(stock.ownAttributes.begin(), stock.ownAttributes.end());
  roots.insert(stock.otherAttributes.begin(), stock.otherAttributes.end());
  // What an item of configfs has shows only while there is one.
  std::vector<fs::path> items;
  for (const fs::path& root : roots) {
    if (root.parent_path() == "/sys/kernel/config" &&
        ::mkdir((root / "item").c_str(), S_IRWXU) == 0)
      items.push_back(root / "item");
  }
  std::string lines;
  for (const fs::path& root : roots) {
    forEachAttribute(root, [&](const fs::path& file, mode_t mode) {
      lines += "attribute\t" + file.string() + "\t-" + ((mode & S_IRUSR) != 0 ? "r" : "") +
               ((mode & S_IWUSR) != 0 ? "w" : "") + (upsetsDevice(file.filename()) ? "u\n" : "\n");
    });
    for (const fs::path& option :
         root.parent_path() == "/sys/class/net" ? linkOptionsOf(root) : std::vector<fs::path>())
      lines += "attribute\t" + option.string() + "\t-rw\n";
  }
  for (const fs::path& item : items)
    ::rmdir(item.c_str());
  return lines;
}

/// Of this thread, unless it only waits for a process that sleeps and takes no signal.
std::string blockedStack(pid_t thread) {
  const fs::path own = "/proc/self/task/" + std::to_string(thread);
  std::vector<fs::path> tasks = entriesOf("/proc");
  tasks.insert(tasks.begin(), own);
  for (const fs::path& task : tasks) {
    if (readAttribute(task / "stat").find(") D ") != std::string::npos)
      return readAttribute(task / "stack");
  }
  return readAttribute(own / "stack");
}

class Agent {
public:
  explicit Agent(const std::string& module) : devices_(module), tasks_(channel_, devices_) {}

  void serve() {
    std::thread([this] { watch(); }).detach();
    for (Errand errand = Errand::Run; errand != Errand::Leave;) {
      // The host needs well under a millisecond to choose the next program.
      for (const Clock::time_point idle = Clock::now() + 1ms;
           channel_.asked == channel_.answered;) {
        if (Clock::now() > idle)
          std::this_thread::sleep_for(1ms);
      }
      errand = channel_.request.errand;
      if (errand == Errand::Run)
        run();
      else if (errand == Errand::List)
        fill(channel_.answer.listing, list());
      else if (errand == Errand::CloseLog)
        closeLog();
      else
        limitStalls(100);
      answer();
    }
  }

private:
  void answer() {
    // Writes to this memory may be combined, and so pass each other.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    channel_.answered.store(channel_.asked, std::memory_order_release);
  }

  static void closeLog() { writeAttribute("/sys/kernel/debug/lockgap/close", "\n"); }

  void limitStalls(std::uint32_t percent) {
    if (percent != std::exchange(stallPercent_, percent))
      writeAttribute(stallSetting, std::to_string(longestStall_ * percent / 100));
  }

  void run() {
    limitStalls(channel_.request.stallPercent);
    send(channel_.request.plan, confirm_);
    send(channel_.request.orders, fuzz_);
    tasks_.run();
    send(channel_.request.restingOrders, fuzz_);
    tasks_.restore();
    channel_.answer.hadEvents = !devices_.isCurrent();
    if (channel_.answer.hadEvents != 0)
      awaitDevices();
    fill(channel_.answer.sightings, fuzz_);
    fill(channel_.answer.feedback, feedback_);
  }

  void awaitDevices() {
    devices_.refresh();
    if (devices_.lost().empty())
      return;
    tasks_.mend();
    // USB storage waits a second before it scans.
    for (const Clock::time_point giveUp = Clock::now() + 3s; Clock::now() < giveUp;) {
      devices_.refresh();
      if (devices_.lost().empty())
        return;
      std::this_thread::sleep_for(50ms);
    }
    channel_.answer.health = Health::LostDevice;
    fill(channel_.answer.trouble, devices_.lost());
  }

  /// Answers in the place of a task that never comes back. The host then drops the guest.
  void watch() {
    raiseThreadPriority();
    pid_t blocked = 0;
    for (; blocked == 0; blocked = tasks_.hurry())
      std::this_thread::sleep_for(40ms);
    fill(channel_.answer.trouble, blockedStack(blocked));
    channel_.answer.health = Health::Blocked;
    answer();
    // The log's disk may be blocked too, so the host does not wait for this.
    closeLog();
  }

  [[nodiscard]] std::string list() const {
    std::string lines;
    for (const auto& [kind, targets] : devices_.atFirst().targets) {
      for (const Target& target : targets) {
        if (!target.node.empty())
          lines += "node\t" + target.node.string() + "\t" + kind + "\n";
        else if (target.folder.parent_path() == "/sys/class/net")
          lines += "node\t" + target.folder.string() + "\tnet\n";
      }
    }
    // A line discipline lives on one of these, which sysfs does not know.
    for (const fs::path& terminal : entriesOf("/dev/pts"))
      lines += terminal.filename() == "ptmx" ? "" : "node\t" + terminal.string() + "\tpts\n";
    for (const auto& [name, step] : tasks_.steps())
      lines += "step\t" + name.second + "\t" + name.first + "\n";
    for (const fs::path& script : entriesOf(Scripts::folder))
      lines += "script\t-\t" + script.filename().string() + "\n";
    return lines + listAttributes(devices_.atFirst());
  }

  protocol::Channel& channel_ = findChannel();
  Descriptor fuzz_{"/sys/kernel/debug/lockgap-fuzz", O_RDWR};
  /// Neither is there for a driver without instrumentation.
  Descriptor feedback_{"/sys/kernel/debug/lockgap/feedback", O_RDONLY};
  Descriptor confirm_{"/sys/kernel/debug/lockgap/confirm", O_WRONLY};
  unsigned long longestStall_ = std::strtoul(readAttribute(stallSetting).c_str(), nullptr, 10);
  std::uint32_t stallPercent_ = 100;
  Devices devices_;
  Tasks tasks_;
};

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  try {
    if (argc != 2)
      throw std::runtime_error("it takes the name of the module");
    lockgap::guest::Agent agent(argv[1]);
    agent.serve();
    // The tasks' threads still use it.
    std::_Exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    std::cerr << "exercise-agent: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
