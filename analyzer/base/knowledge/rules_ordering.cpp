#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {
namespace {

Effect runPosted(const Object& object) {
  return event(LOCKGAP_RUN_POSTED, object);
}
Effect runSerial(const Object& object) {
  return event(LOCKGAP_RUN_SERIAL, object);
}

void addThreads(Table& t) {
  const Object self = key(LOCKGAP_KEY_THIS_TASK);
  callback(t, {"kthread_create_on_node#0", "kthread_create_on_cpu#0"},
           {event(LOCKGAP_WOKEN, self), releaseOnReturn(self)});
  call(t, {"wake_up_process", "kthread_unpark"}, {post(arg(0))});
  call(t, {"kthread_stop", "kthread_stop_put", "kthread_park"}, {post(arg(0)), acquire(arg(0))});
  call(t, {"kthread_should_stop", "kthread_should_park"}, {acquire(self).when(ifNotZero())});
  call(t, {"kthread_parkme"}, {release(self), acquire(self)});
  call(t, {"schedule"}, {acquire(self)});
  call(t, {"kthread_exit"}, {release(self)});
  call(t, {"kthread_complete_and_exit"}, {release(self), release(arg(0))});
}

void addWaiting(Table& t) {
  call(t, {"complete", "complete_all"}, {release(arg(0))});
  call(t, {"wait_for_completion*", "try_wait_for_completion", "completion_done"},
       {acquire(arg(0))});
  call(t,
       {"__wake_up", "__wake_up_locked*", "__wake_up_sync*", "swake_up_one", "swake_up_all",
        "wake_up_bit", "wake_up_var"},
       {post(arg(0))});
  // The pass moves this to the end of the wait_event() around it, which may not wait at all.
  call(t, {"finish_wait", "finish_swait", "remove_wait_queue"}, {event(LOCKGAP_WOKEN, arg(0))});
}

void addWork(Table& t) {
  constexpr std::uint64_t orderedFlag = 1U << 17U; // __WQ_ORDERED
  callback(t, {"work_struct.func", "kthread_work.func", "irq_work.func"}, {runPosted(arg(0))});
  call(t, {"alloc_workqueue", "alloc_workqueue_noprof"},
       {event(LOCKGAP_ORDERED_QUEUE, result()).when(ifBits(1, orderedFlag))});
  call(t, {"queue_work_on", "queue_work_node", "queue_delayed_work_on", "mod_delayed_work_on"},
       {event(LOCKGAP_QUEUE_ON, arg(1)), post(arg(2))});
  call(t,
       {"kthread_queue_work", "kthread_queue_delayed_work", "kthread_mod_delayed_work",
        "ieee80211_queue_work", "ieee80211_queue_delayed_work"},
       {event(LOCKGAP_ORDERED_QUEUE, arg(0)), event(LOCKGAP_QUEUE_ON, arg(0)), post(arg(1))});
  call(t, {"irq_work_queue", "irq_work_queue_on", "enable_work", "enable_delayed_work"},
       {post(arg(0))});
  call(t,
       {"flush_work", "flush_delayed_work", "*cancel_work_sync", "*cancel_delayed_work_sync",
        "disable_work_sync", "disable_delayed_work_sync", "kthread_flush_work", "irq_work_sync"},
       {acquire(arg(0))});
  call(t,
       {"__flush_workqueue", "flush_workqueue", "drain_workqueue", "destroy_workqueue",
        "kthread_flush_worker", "kthread_destroy_worker"},
       {acquire(arg(0))});
}

void addTimers(Table& t) {
  callback(t, {"timer_list.function", "init_timer_key#1", "init_timer_on_stack_key#1"},
           {runPosted(arg(0))});
  call(t, {"add_timer*", "mod_timer*", "timer_reduce", "hrtimer_start_range_ns"}, {post(arg(0))});
  call(t,
       {"del_timer_sync", "try_to_del_timer_sync", "timer_delete_sync", "timer_shutdown_sync",
        "hrtimer_cancel", "hrtimer_try_to_cancel"},
       {acquire(arg(0))});
  // An hrtimer can restart itself by its return value, with no call that would order its next run.
  callback(t, {"hrtimer.function"}, {runSerial(arg(0))});
}

/// A tasklet of the older kind is given its `data` and not itself, so both stand for it.
void addTasklets(Table& t) {
  const Object data = arg(0).load("tasklet_struct.data");
  callback(t,
           {"tasklet_struct.func", "tasklet_struct.callback", "tasklet_setup#1", "tasklet_init#1"},
           {runSerial(arg(0))});
  call(t, {"tasklet_schedule", "tasklet_hi_schedule", "tasklet_enable"},
       {post(arg(0)), post(data)});
  call(t, {"tasklet_kill", "tasklet_disable", "tasklet_disable_in_atomic", "tasklet_unlock_wait"},
       {acquire(arg(0)), acquire(data)});
}

void addInterrupts(Table& t) {
  callback(t,
           {"request_threaded_irq#1", "request_threaded_irq#2", "request_any_context_irq#1",
            "devm_request_threaded_irq#2", "devm_request_threaded_irq#3",
            "devm_request_any_context_irq#2"},
           {runSerial(irq(arg(0))), acquire(device())});
  call(t, {"request_threaded_irq", "request_any_context_irq", "enable_irq", "generic_handle_irq*"},
       {post(irq(arg(0)))});
  call(t, {"devm_request_threaded_irq", "devm_request_any_context_irq"}, {post(irq(arg(1)))});
  call(t, {"free_irq", "disable_irq", "disable_hardirq", "synchronize_irq", "synchronize_hardirq"},
       {acquire(irq(arg(0)))});
  call(t, {"devm_free_irq"}, {acquire(irq(arg(1)))});
}

void addCrossCalls(Table& t) {
  const auto sent = [](const Object& info) { return info.tagged("cross call"); };
  const auto done = [](const Object& info) { return info.tagged("cross call done"); };
  const auto crossCall = [&](Names functions, unsigned info) {
    call(t, std::move(functions),
         {release(sent(arg(info))), acquire(done(arg(info))).when(ifBits(info + 1, 1))});
  };
  crossCall({"smp_call_function"}, 1);
  crossCall({"smp_call_function_single", "smp_call_function_many", "smp_call_function_any",
             "on_each_cpu_cond_mask"},
            2);
  call(t, {"work_on_cpu*", "smp_call_on_cpu"}, {release(sent(arg(2))), acquire(done(arg(2)))});
  call(t, {"smp_call_function_single_async"},
       {release(sent(arg(1).load("__call_single_data.info")))});
  callback(t,
           {"smp_call_function#0", "smp_call_function_*#1", "on_each_cpu_cond_mask#1",
            "work_on_cpu*#1", "smp_call_on_cpu#1", "__call_single_data.func"},
           {acquire(sent(arg(0))), releaseOnReturn(done(arg(0)))});
}

void addBarriers(Table& t) {
  call(t,
       {"synchronize_rcu*", "synchronize_srcu*", "synchronize_net", "rcu_barrier", "srcu_barrier",
        "cond_synchronize_rcu"},
       {afterAll()});
  callback(t, {"call_rcu#1", "call_rcu_hurry#1", "call_srcu#2"}, {afterAll()});

  // pass/overlay/asm/barrier.h puts these calls into the barrier macros.
  call(t, {"lockgap_note_wmb"}, {release(fence())});
  call(t, {"lockgap_note_rmb"}, {acquire(fence())});
  accessAndCall(t, {"lockgap_note_mb"}, {release(fence()), acquire(fence())});
  call(t, {"lockgap_note_release"}, {release(arg(0))});
  call(t, {"lockgap_note_acquire"}, {acquire(arg(0))});

  call(t,
       {"writeb", "writew", "writel", "writeq", "__writeb", "__writew", "__writel", "__writeq",
        "iowrite8*", "iowrite16*", "iowrite32*", "iowrite64*", "outb*", "outw*", "outl*",
        "virtqueue_kick", "virtqueue_notify", "virtqueue_enable_cb*"},
       {release(device())});
  call(t, {"readb", "readw", "readl", "readq", "__readb", "__readw", "__readl", "__readq"}, {});
  call(t, {"virtqueue_add_*"}, {release(fence())});
  call(t, {"virtqueue_get_buf*"}, {acquire(fence())});
}

} // namespace

void addOrderingRules(Table& table) {
  addThreads(table);
  addWaiting(table);
  addWork(table);
  addTimers(table);
  addTasklets(table);
  addInterrupts(table);
  addCrossCalls(table);
  addBarriers(table);
  table.types.push_back({TypeKind::Unshared,
                         {"work_struct", "delayed_work", "timer_list", "hrtimer", "completion",
                          "tasklet_struct", "wait_queue_head", "wait_queue_entry",
                          "swait_queue_head", "callback_head", "task_struct", "thread_info"}});
}

} // namespace lockgap::knowledge
