#include "agent/tasks.h"

#include "common/random.h"

#include <algorithm>
#include <csignal>
#include <span>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;
using protocol::Verb;

std::span<const protocol::Action> actionsOf(const protocol::Channel& channel) {
  return std::span(channel.request.actions).first(channel.request.actionCount);
}

} // namespace

Tasks::Tasks(protocol::Channel& channel, const Devices& devices)
    : channel_(channel), devices_(devices), steps_(stepsFor(devices)) {
  // An ignored signal wakes nobody, so it needs a handler.
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) {};
  ::sigaction(SIGALRM, &interrupt, nullptr);
  // Drivers and terminals send these.
  for (const int signal : {SIGIO, SIGHUP, SIGPIPE, SIGINT, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU})
    static_cast<void>(std::signal(signal, SIG_IGN));

  tasks_[0].id = ::gettid();
  for (std::size_t number = 1; number < tasks_.size(); ++number) {
    std::thread([this, number] {
      tasks_[number].id = ::gettid();
      for (;;) {
        tasks_[number].start.acquire();
        do
          runShare(number);
        while (Clock::now() < repeatsUntil_);
        finished_.release();
      }
    }).detach();
  }
}

void Tasks::run() {
  for (Task& task : tasks_)
    task.buffer.forget();
  runShare(0);
  repeatsUntil_ = Clock::now() + std::chrono::milliseconds(channel_.request.repeatsFor);
  int started = 0;
  for (std::size_t number = 1; number < tasks_.size(); ++number) {
    if (std::ranges::count(actionsOf(channel_), number, &protocol::Action::task) != 0) {
      tasks_[number].start.release();
      ++started;
    }
  }
  for (; started > 0; --started)
    finished_.acquire();
  watched(tasks_[0], Verb::Close, [this] { files_.closeAll(); });
}

void Tasks::restore() {
  watched(tasks_[0], Verb::Store, [this] { settings_.restore(); });
}

void Tasks::mend() {
  watched(tasks_[0], Verb::Script, [this] { scripts_.mend(); });
}

void Tasks::watched(Task& task, Verb verb, const std::function<void()>& call) {
  // A call gets longer than one stall of the runtime's, and a script may reset a slow bus.
  task.patience = verb == Verb::Step ? 400ms : 120ms;
  task.limit = verb == Verb::Script ? 40s : 8s;
  task.due = Clock::now() + task.patience.load();
  task.began = Clock::now();
  call();
  task.began = Clock::time_point();
}

pid_t Tasks::hurry() {
  const Clock::time_point now = Clock::now();
  for (Task& task : tasks_) {
    const Clock::time_point began = task.began;
    if (began == Clock::time_point() || now < task.due.load())
      continue;
    if (now - began > task.limit.load())
      return task.id;
    // An unbind, or an exclusive open, may be waiting for the program's own files.
    if (now - std::max(began, lastClosed_) > 1s) {
      lastClosed_ = now;
      std::thread([this] { files_.closeAll(); }).detach();
    }
    task.due = now + task.patience.load();
    ::tgkill(::getpid(), task.id, SIGALRM);
  }
  return 0;
}

void Tasks::runShare(std::size_t number) {
  Task& task = tasks_[number];
  for (std::size_t index = 0; const protocol::Action& action : actionsOf(channel_)) {
    protocol::Result& result = channel_.answer.results[index++];
    if (action.task != number)
      continue;
    const Clock::time_point began = Clock::now();
    result.isRunning = 1;
    watched(task, action.verb, [&] {
      try {
        result.error = perform(action, task.buffer, result) ? 0 : errno;
      } catch (const std::runtime_error&) {
        // A step's device has just left.
        result.error = ENODEV;
      }
    });
    result.isRunning = 0;
    result.microseconds += (Clock::now() - began) / 1us;
  }
}

bool Tasks::perform(const protocol::Action& action, Buffer& buffer, protocol::Result& result) {
  const std::filesystem::path file = devices_.find(action.file.data());
  switch (action.verb) {
  case Verb::Show:
    result.shown[settings_.show(file).copy(result.shown.data(), result.shown.size() - 1)] = '\0';
    return true;
  case Verb::Store:
    return settings_.store(file, action.text.data());
  case Verb::Step: {
    const auto step = steps_.find({action.text.data(), action.file.data()});
    if (step == steps_.end()) {
      errno = ENOENT;
      return false;
    }
    randomEngine().seed(action.number);
    step->second(file);
    return true;
  }
  case Verb::Script:
    return scripts_.run(action.text.data());
  case Verb::Pause:
    std::this_thread::sleep_for(std::chrono::milliseconds(action.number));
    return true;
  case Verb::Fail:
    return true;
  default:
    return files_.call(action, file, buffer);
  }
}

} // namespace lockgap::guest
