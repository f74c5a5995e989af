// Drives every substream, control and proc file of ALSA cards. At the end it prints the bytes that
// its own streams moved, then what it did.

#include "common/attribute_files.h"
#include "common/crew.h"
#include "common/program.h"
#include "common/random.h"
#include "sound/card.h"
#include "sound/midi_session.h"
#include "sound/mixer.h"
#include "sound/pcm_session.h"

#include <algorithm>
#include <atomic>
#include <memory>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

constexpr int streamThreads = 3;
constexpr int controlsPerStep = 4;

struct Tally {
  std::atomic<std::size_t> bytes = 0;
  std::atomic<std::size_t> streams = 0;
  std::atomic<std::size_t> controls = 0;
};

void exerciseStreams(Crew& crew, const Card& card, Tally& tally) {
  std::vector<Substream> substreams = card.pcmSubstreams();
  if (substreams.empty())
    return;
  // The threads take turns in this order, so the substreams of one number, which cards tend to wire
  // together, are open at the same time.
  std::ranges::sort(substreams, {}, &Substream::subdevice);
  const auto turn = std::make_shared<std::atomic<std::size_t>>();
  for (int thread = 0; thread < streamThreads; ++thread)
    crew.repeat(10ms, [&card, &tally, substreams, turn] {
      const std::size_t next = *turn += randomBetween<std::size_t>(1, 2);
      const std::size_t bytes = runPcmSession(card, substreams[next % substreams.size()]);
      tally.bytes += bytes;
      tally.streams += bytes > 0 ? 1 : 0;
    });
}

void exerciseMidi(Crew& crew, const Card& card) {
  for (const Substream& substream : card.midiSubstreams())
    crew.repeat(30ms, [&card, substream] { runMidiSession(card, substream); });
}

void exerciseControls(Crew& crew, const Card& card, Tally& tally) {
  const std::vector<snd_ctl_elem_id> controls = listControls(card);
  if (controls.empty())
    return;
  crew.repeatOnEveryCpu(12ms, [&card, &tally, controls] {
    for (int count = 0; count < controlsPerStep; ++count)
      exerciseControl(card, controls[tally.controls++ % controls.size()]);
  });
}

/// A driver's own proc files sit directly in its card's folder; the core's many are further down.
void exerciseProcFiles(Crew& crew) {
  const std::filesystem::path root = "/proc/asound";
  std::vector<std::filesystem::path> files = attributesBelow(root);
  crew.repeat(20ms, AttributeSweep(files, 4));
  std::erase_if(files, [&](const auto& file) { return file.parent_path().parent_path() != root; });
  crew.repeatOnEveryCpu(6ms, AttributeSweep(files, 2));
}

void exercise(Clock::duration duration, const Operands& cardNumbers) {
  const std::vector<Card> cards(cardNumbers.begin(), cardNumbers.end());
  Tally tally;
  Crew crew(duration);
  for (const Card& card : cards) {
    exerciseStreams(crew, card, tally);
    exerciseMidi(crew, card);
    exerciseControls(crew, card, tally);
    crew.repeat(200ms, AttributeSweep(attributesBelow(card.sysfsDirectory() / "device/."), 4));
  }
  exerciseProcFiles(crew);
  crew.finish();
  tellScript(std::to_string(tally.bytes) + ' ' + std::to_string(tally.streams) +
             " short streams, " + std::to_string(tally.controls) + " control visits");
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "CARD-NUMBER", lockgap::guest::exercise);
}
