#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {

void addSoundRules(Table& table) {
  const Object streamLock = arg(0).at("snd_pcm_substream.self_group").at("snd_pcm_group.lock");
  call(table, {"snd_pcm_stream_lock*", "_snd_pcm_stream_lock_irqsave*"}, {lock(streamLock)});
  call(table, {"snd_pcm_stream_unlock*"}, {unlock(streamLock)});

  // The core's state machine lets a stream be set up only while it is not running.
  const Object setUp = arg(0).tagged("stream set up");
  const Object ran = arg(0).tagged("stream ran");
  const Object pcm = arg(0).load("snd_pcm_substream.pcm");
  const Object cardIrq = irq(pcm.load("snd_pcm.card").load("snd_card.sync_irq"));
  const Effects whileStopped = inTurn(setUp) + Effects{acquire(ran), acquire(cardIrq)};
  const Effects whileRunning = {acquire(setUp), releaseOnReturn(ran)};

  callback(table, {"snd_pcm_ops.open", "snd_pcm_ops.close"},
           underConfigurationLock(pcm.at("snd_pcm.open_mutex")) + whileStopped);
  callback(table, {"snd_pcm_ops.trigger"},
           Effects{lock(streamLock), releaseOnReturn(setUp)} + whileRunning);
  callback(table, {"snd_pcm_ops.pointer", "snd_pcm_ops.ack", "snd_pcm_ops.get_time_info"},
           Effects{lock(streamLock)} + whileRunning);
  callback(table,
           {"snd_pcm_ops.hw_params", "snd_pcm_ops.hw_free", "snd_pcm_ops.prepare",
            "snd_pcm_ops.sync_stop"},
           whileStopped);
  callback(table, {"snd_pcm_ops.*"}, whileRunning);
  callback(table, {"snd_pcm_runtime.private_free"}, {acquire(returned())});

  // A control does not know its card, so the locks of all cards count as one.
  const Object controls = named("snd_card.controls_rwsem");
  callback(table, {"snd_kcontrol_new.put", "snd_kcontrol.put"}, {lock(controls)});
  callback(
      table,
      {"snd_kcontrol_new.get", "snd_kcontrol_new.info", "snd_kcontrol.get", "snd_kcontrol.info"},
      {lock(controls).shared()});

  callback(table,
           {"snd_card_rw_proc_new#3", "snd_card_rw_proc_new#4", "snd_info_entry_text.*",
            "snd_info_entry_ops.*"},
           {});
  callback(table, {"snd_card.private_free", "snd_device_ops.dev_free", "snd_pcm.private_free"},
           {afterAll()});
  call(table, {"snd_ctl_add"}, {release(published())});
  call(table, {"snd_card_free", "snd_card_disconnect*", "snd_ctl_remove*"}, {acquire(returned())});
}

} // namespace lockgap::knowledge
