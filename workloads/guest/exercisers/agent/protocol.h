#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

/// The memory that the search on the host shares with the agent in the guest. It belongs to a PCI
/// device that has no driver, so no driver under test is in the way, and it outlasts a crash.
namespace lockgap::protocol {

inline constexpr std::uint64_t magic = 0x746e656761676cULL;
inline constexpr std::size_t channelBytes = std::size_t{4} << 20U;

/// Task 0 goes first, and then the others all at once.
inline constexpr std::size_t taskCount = 4;
inline constexpr std::size_t mostActions = 32;
inline constexpr std::size_t mostPatches = 32;
inline constexpr std::size_t mostHandles = 4;
/// Each task has one, for all that it passes to the kernel.
inline constexpr std::size_t bufferBytes = 32768;
/// For calls that take a descriptor: a file, a socket, an eventfd and a pipe.
inline constexpr int firstSpareDescriptor = 200;
inline constexpr int spareDescriptors = 4;

/// The name and the device of the step that uses the devices which its program has made.
inline constexpr const char* newcomersStep = "use";
inline constexpr const char* newcomers = "new";

enum class Verb : std::uint8_t {
  // On a device node, which is opened when it is first used. Ioctl also takes an interface.
  Open,
  Close,
  Read,
  Write,
  Ioctl,
  Poll,
  Map,
  Sync,
  // On an attribute. What is stored is taken back when the program ends.
  Show,
  Store,
  /// One session of a class's workload.
  Step,
  /// A disturbance, or a subsystem's tools: see fuzz.sh.
  Script,
  Pause,
  /// It holds for the whole program, and reaches the kernel among the orders.
  Fail,
};

/// What an ioctl is given.
enum class Argument : std::uint8_t {
  /// The task's buffer, cleared and then patched.
  Zeros,
  /// The same, but as the last call left it.
  Previous,
  Value,
};

struct Patch {
  std::uint16_t offset = 0;
  /// In bytes. 0 stands for a pointer, to the place in the buffer that `value` gives.
  std::uint8_t size = 0;
  std::uint64_t value = 0;

  bool operator==(const Patch&) const = default;
};

/// Ends with a zero byte.
using Text = std::array<char, 256>;

struct Action {
  Verb verb;
  std::uint8_t task;
  std::uint8_t handle;
  Argument argument;
  std::uint32_t patchCount;
  std::uint64_t number;
  std::uint64_t value;
  Text file;
  Text text;
  std::array<Patch, mostPatches> patches;
};

template <std::size_t Capacity> struct Bytes {
  std::uint64_t size;
  std::array<char, Capacity> data;
};

enum class Errand : std::uint32_t {
  Run,
  /// Lines of three words with tabs between: `node PATH KIND`, `step FOLDER NAME`, `script - NAME`
  /// or `attribute PATH -rwu`, where u says that writing it upsets the device.
  List,
  /// Closes the log, so that the guest can be dropped.
  CloseLog,
  Leave,
};

struct Request {
  Errand errand;
  /// The tasks other than 0 start again until so many milliseconds have passed.
  std::uint32_t repeatsFor;
  /// How long a stall may last, in hundredths of what the runtime was loaded with.
  std::uint32_t stallPercent;
  std::uint32_t actionCount;
  /// For lockgap-fuzz.ko: while the actions run, and afterwards.
  Bytes<64> orders;
  Bytes<64> restingOrders;
  /// For the `confirm` file of lockgap.ko.
  Bytes<4096> plan;
  std::array<Action, mostActions> actions;
};

struct Result {
  std::uint32_t microseconds;
  /// errno, or 0.
  std::int32_t error;
  /// Set while it runs, so that the host can tell after a crash.
  std::uint32_t isRunning;
  Text shown;
};

enum class Health : std::uint32_t { Well, LostDevice, Blocked };

struct Answer {
  Health health;
  /// Whether some device came, went or changed.
  std::uint32_t hadEvents;
  /// The device that is gone, or the stack of the task that is blocked.
  Bytes<4096> trouble;
  std::array<Result, mostActions> results;
  /// As the two modules gave them.
  Bytes<1 << 20> sightings;
  Bytes<1 << 17> feedback;
  Bytes<2 << 20> listing;
};

/// The host fills in the request and raises `asked`. The agent answers, and makes `answered` equal.
struct Channel {
  std::uint64_t magic;
  std::atomic<std::uint32_t> asked;
  std::atomic<std::uint32_t> answered;
  Request request;
  Answer answer;
};
static_assert(sizeof(Channel) <= channelBytes);

} // namespace lockgap::protocol
