#include "classes/sessions.h"
#include "common/random.h"

#include <sound/asequencer.h>

#include <algorithm>
#include <array>
#include <vector>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

/// A client of the ALSA sequencer, with one port and one queue.
class SequencerClient {
public:
  explicit SequencerClient(const Target& sequencer) : file_(sequencer.open()) {
    int client = 0;
    file_.request(SNDRV_SEQ_IOCTL_CLIENT_ID, &client);
    port_.addr.client = static_cast<unsigned char>(client);
    port_.capability = SNDRV_SEQ_PORT_CAP_READ | SNDRV_SEQ_PORT_CAP_WRITE |
                       SNDRV_SEQ_PORT_CAP_SUBS_READ | SNDRV_SEQ_PORT_CAP_SUBS_WRITE;
    file_.request(SNDRV_SEQ_IOCTL_CREATE_PORT, &port_);
    queue_.owner = client;
    file_.request(SNDRV_SEQ_IOCTL_CREATE_QUEUE, &queue_);
  }

  /// Reads each setting of the client, the port and the queue, and writes it back.
  void renewSettings() {
    int version = SNDRV_SEQ_VERSION;
    file_.request(SNDRV_SEQ_IOCTL_PVERSION, &version);
    // Each of these arguments begins with the number of its client or queue.
    const auto renew = [&](int number, unsigned long get, unsigned long set) {
      std::array<int, 64> argument = {number};
      if (file_.request(get, argument.data()) && set != 0)
        file_.request(set, argument.data());
    };
    const int client = port_.addr.client;
    renew(client, SNDRV_SEQ_IOCTL_SYSTEM_INFO, 0);
    renew(client, SNDRV_SEQ_IOCTL_RUNNING_MODE, 0);
    renew(client, SNDRV_SEQ_IOCTL_GET_CLIENT_INFO, SNDRV_SEQ_IOCTL_SET_CLIENT_INFO);
    renew(queue_.queue, SNDRV_SEQ_IOCTL_GET_QUEUE_INFO, SNDRV_SEQ_IOCTL_SET_QUEUE_INFO);
    renew(queue_.queue, SNDRV_SEQ_IOCTL_GET_QUEUE_TEMPO, SNDRV_SEQ_IOCTL_SET_QUEUE_TEMPO);
    renew(queue_.queue, SNDRV_SEQ_IOCTL_GET_QUEUE_TIMER, SNDRV_SEQ_IOCTL_SET_QUEUE_TIMER);
    renew(queue_.queue, SNDRV_SEQ_IOCTL_GET_QUEUE_CLIENT, SNDRV_SEQ_IOCTL_SET_QUEUE_CLIENT);
    renew(randomBetween(0, 2), SNDRV_SEQ_IOCTL_GET_QUEUE_STATUS, 0);
    file_.request(SNDRV_SEQ_IOCTL_GET_NAMED_QUEUE, &queue_);
    if (file_.request(SNDRV_SEQ_IOCTL_GET_PORT_INFO, &port_))
      file_.request(SNDRV_SEQ_IOCTL_SET_PORT_INFO, &port_);
    if (snd_seq_client_pool pool{.client = client};
        file_.request(SNDRV_SEQ_IOCTL_GET_CLIENT_POOL, &pool)) {
      pool.output_pool = pool.input_pool = randomBetween(40, 80);
      file_.request(SNDRV_SEQ_IOCTL_SET_CLIENT_POOL, &pool);
    }
  }

  /// Connects its port to some of everyone's, its own included, in both directions.
  void subscribe() {
    for (snd_seq_client_info client{.client = -1};
         file_.request(SNDRV_SEQ_IOCTL_QUERY_NEXT_CLIENT, &client);) {
      snd_seq_port_info port{.addr = {static_cast<unsigned char>(client.client), 0xff}};
      while (file_.request(SNDRV_SEQ_IOCTL_QUERY_NEXT_PORT, &port)) {
        snd_seq_query_subs query{.root = port.addr};
        file_.request(SNDRV_SEQ_IOCTL_QUERY_SUBS, &query);
        if (client.client != port_.addr.client && !oneIn(2))
          continue;
        connect(port_.addr, port.addr);
        connect(port.addr, port_.addr);
      }
    }
  }

  std::size_t play() {
    controlQueue(SNDRV_SEQ_EVENT_START);
    std::size_t moved = 0;
    for (unsigned note = 0; note < 8; ++note)
      moved += sendNote(note) + sendSysEx();
    for (const snd_seq_event_type_t control :
         {SNDRV_SEQ_EVENT_STOP, SNDRV_SEQ_EVENT_SETPOS_TICK, SNDRV_SEQ_EVENT_SETPOS_TIME,
          SNDRV_SEQ_EVENT_TEMPO, SNDRV_SEQ_EVENT_CONTINUE})
      controlQueue(control);
    std::array<snd_seq_event, 16> events{};
    for (int round = 0; round < 8 && file_.becomesReadable(20ms); ++round)
      moved += file_.read(events.data(), sizeof events);
    return moved;
  }

  /// Otherwise closing the file does all this.
  void takeDown() {
    snd_seq_remove_events removal{.remove_mode = SNDRV_SEQ_REMOVE_INPUT | SNDRV_SEQ_REMOVE_OUTPUT};
    file_.request(SNDRV_SEQ_IOCTL_REMOVE_EVENTS, &removal);
    for (snd_seq_port_subscribe& subscription : subscriptions_)
      file_.request(SNDRV_SEQ_IOCTL_UNSUBSCRIBE_PORT, &subscription);
    file_.request(SNDRV_SEQ_IOCTL_DELETE_QUEUE, &queue_);
    file_.request(SNDRV_SEQ_IOCTL_DELETE_PORT, &port_);
  }

private:
  void connect(snd_seq_addr sender, snd_seq_addr receiver) {
    snd_seq_port_subscribe subscription{.sender = sender, .dest = receiver};
    subscription.queue = static_cast<unsigned char>(queue_.queue);
    subscription.flags = oneIn(2) ? SNDRV_SEQ_PORT_SUBS_TIMESTAMP : 0;
    if (file_.request(SNDRV_SEQ_IOCTL_SUBSCRIBE_PORT, &subscription) &&
        file_.request(SNDRV_SEQ_IOCTL_GET_SUBSCRIPTION, &subscription))
      subscriptions_.push_back(subscription);
  }

  [[nodiscard]] snd_seq_event eventOf(snd_seq_event_type_t type) const {
    return {.type = type,
            .queue = SNDRV_SEQ_QUEUE_DIRECT,
            .source = port_.addr,
            .dest = {SNDRV_SEQ_ADDRESS_SUBSCRIBERS, 0}};
  }

  void controlQueue(snd_seq_event_type_t type) const {
    snd_seq_event event = eventOf(type);
    event.dest = {SNDRV_SEQ_CLIENT_SYSTEM, SNDRV_SEQ_PORT_SYSTEM_TIMER};
    event.data.queue.queue = static_cast<unsigned char>(queue_.queue);
    event.data.queue.param.value = type == SNDRV_SEQ_EVENT_TEMPO ? 250'000 : 0;
    file_.write(&event, sizeof event);
  }

  /// The last are due so late that they are still queued at the end.
  [[nodiscard]] std::size_t sendNote(unsigned number) const {
    snd_seq_event event = eventOf(randomChoice(
        std::array<snd_seq_event_type_t, 4>{SNDRV_SEQ_EVENT_NOTE, SNDRV_SEQ_EVENT_CONTROLLER,
                                            SNDRV_SEQ_EVENT_PGMCHANGE, SNDRV_SEQ_EVENT_PITCHBEND}));
    event.queue = static_cast<unsigned char>(queue_.queue);
    event.data.note = {.channel = 0, .note = 60, .velocity = 64, .off_velocity = 0, .duration = 1};
    if (oneIn(2)) {
      event.flags = SNDRV_SEQ_TIME_STAMP_REAL | SNDRV_SEQ_TIME_MODE_REL;
      event.time.time = {0, number * number * number * 1'000'000};
    } else {
      event.time.tick = number * number;
    }
    return file_.write(&event, sizeof event);
  }

  [[nodiscard]] std::size_t sendSysEx() const {
    struct {
      snd_seq_event event;
      std::array<unsigned char, 4> bytes;
    } message{eventOf(SNDRV_SEQ_EVENT_SYSEX), {0xf0, 0x7d, 1, 0xf7}};
    message.event.flags = SNDRV_SEQ_EVENT_LENGTH_VARIABLE;
    message.event.data.ext.len = message.bytes.size();
    return file_.write(&message, sizeof message);
  }

  Descriptor file_;
  snd_seq_port_info port_{};
  snd_seq_queue_info queue_{};
  std::vector<snd_seq_port_subscribe> subscriptions_;
};

} // namespace

std::size_t useSequencer(const Target& sequencer) {
  SequencerClient client(sequencer);
  client.renewSettings();
  client.subscribe();
  const std::size_t moved = client.play();
  if (oneIn(2))
    client.takeDown();
  return moved;
}

} // namespace lockgap::guest
