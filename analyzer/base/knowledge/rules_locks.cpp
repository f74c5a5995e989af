#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {
namespace {

void addSpinningLocks(Table& t) {
  // spin_lock(), guard() and the rest are wrappers that end in one of these.
  call(t,
       {"_raw_spin_lock*", "__raw_spin_lock", "__raw_spin_lock_irq*", "__raw_spin_lock_bh",
        "_raw_write_lock*", "__raw_write_lock*"},
       {lock(arg(0))});
  call(t, {"_raw_read_lock*", "__raw_read_lock*"}, {lock(arg(0)).shared()});
  call(t,
       {"_raw_spin_trylock*", "__raw_spin_trylock*", "_raw_write_trylock", "__raw_write_trylock"},
       {lock(arg(0)).when(ifNotZero())});
  call(t, {"_raw_read_trylock", "__raw_read_trylock"}, {lock(arg(0)).shared().when(ifNotZero())});
  call(t,
       {"_raw_spin_unlock*", "__raw_spin_unlock*", "_raw_read_unlock*", "__raw_read_unlock*",
        "_raw_write_unlock*", "__raw_write_unlock*"},
       {unlock(arg(0))});
  call(t,
       {"_atomic_dec_and_*lock*", "atomic_dec_and_mutex_lock", "refcount_dec_and_lock*",
        "refcount_dec_and_mutex_lock"},
       {release(arg(0)), acquire(arg(0)), lock(arg(1)).when(ifNotZero())});
}

void addSleepingLocks(Table& t) {
  call(t,
       {"*mutex_lock_interruptible*", "*mutex_lock_killable*", "ww_mutex_lock",
        "down_write_killable*"},
       {lock(arg(0)).when(ifZero())});
  call(t,
       {"mutex_lock*", "_mutex_lock_nest_lock", "rt_mutex_lock*", "down_write", "down_write_nested",
        "_down_write_nest_lock", "percpu_down_write"},
       {lock(arg(0))});
  call(t, {"mutex_trylock", "rt_mutex_trylock", "ww_mutex_trylock", "down_write_trylock"},
       {lock(arg(0)).when(ifNotZero())});
  call(t, {"down_read", "down_read_nested", "percpu_down_read"}, {lock(arg(0)).shared()});
  call(t, {"down_read_interruptible", "down_read_killable*"},
       {lock(arg(0)).shared().when(ifZero())});
  call(t, {"down_read_trylock", "percpu_down_read_trylock"},
       {lock(arg(0)).shared().when(ifNotZero())});
  call(t,
       {"mutex_unlock", "rt_mutex_unlock", "ww_mutex_unlock", "up_read", "up_write",
        "percpu_up_read", "percpu_up_write"},
       {unlock(arg(0))});
  call(t, {"downgrade_write"}, {event(LOCKGAP_DOWNGRADE, arg(0))});
  call(t, {"__mutex_init", "__init_rwsem", "__raw_spin_lock_init", "__rwlock_init"},
       {event(LOCKGAP_INIT_LOCK, arg(0))});
}

/// A token is a lock that any context may give back, such as a bit. If another context than its
/// taker does, it acts as a release, which the next taker acquires.
Effects lockToken(const Object& token, const Object& bit, const Condition& success) {
  return {lock(token, bit).token().when(success), effect(Verb::Acquire, token, bit).when(success)};
}

Effect unlockToken(const Object& token, const Object& bit = {}) {
  Effect effect = event(LOCKGAP_UNLOCK_TOKEN, token);
  effect.amount = bit;
  return effect;
}

void addSemaphores(Table& t) {
  // A down() that takes the last count holds the semaphore exclusively, and any other shares it.
  // Both effects are listed, since the runtime ignores a token that is already held.
  const Effect token = lock(arg(0)).token().only(Audience::Run);
  const Effect excludes = token.when(ifZero(arg(0).load("semaphore.count")));
  const Effect shares = token.shared();
  // The source does not show the count. Drivers use nearly all of their semaphores as mutexes.
  const Effect asMutex = lock(arg(0)).only(Audience::Scan);
  call(t, {"down"}, {excludes, shares, asMutex, acquire(arg(0))});
  call(t, {"down_interruptible", "down_killable", "down_timeout", "down_trylock"},
       {excludes.when(ifZero()), shares.when(ifZero()), asMutex.when(ifZero()),
        acquire(arg(0)).when(ifZero())});
  call(t, {"up"}, {unlockToken(arg(0))});
}

/// A bit or an atomic may be a lock, or a state that others look at. Each rule serves both.
void addBitsAndStates(Table& t) {
  const auto state = [](const Object& word) { return word.tagged("state"); };
  call(t, {"bit_spin_lock"}, {lock(arg(1), arg(0))});
  call(t, {"bit_spin_trylock"}, {lock(arg(1), arg(0)).when(ifNotZero())});
  call(t, {"bit_spin_unlock", "__bit_spin_unlock"}, {unlock(arg(1), arg(0))});
  call(t, {"wait_on_bit_lock*"}, lockToken(arg(0), arg(1), ifZero()));
  call(t, {"wait_on_bit", "wait_on_bit_io", "wait_on_bit_timeout"}, {acquire(state(arg(0)))});

  const Effects clears = {unlockToken(arg(1), arg(0)), release(state(arg(1)))};
  accessAndCall(t, {"test_and_set_bit", "test_and_set_bit_lock"},
                lockToken(arg(1), arg(0), ifZero()) +
                    Effects{release(state(arg(1))), acquire(state(arg(1))).when(ifNotZero())});
  accessAndCall(t, {"clear_bit", "clear_bit_unlock", "__clear_bit_unlock", "clear_and_wake_up_bit"},
                clears);
  accessAndCall(t, {"test_and_clear_bit"}, clears + Effects{acquire(state(arg(1)))});
  accessAndCall(t, {"set_bit"}, {release(state(arg(1)))});
  accessAndCall(t, {"_test_bit", "_test_bit_acquire"}, {acquire(state(arg(1)))});

  // Atomic operations that return a value also order by themselves; the pass sees that in their
  // code.
  accessAndCall(t, {"atomic_cmpxchg", "atomic_cmpxchg_acquire"},
                {lock(arg(0)).token().when(ifResultIs(1))});
  accessAndCall(t, {"atomic_try_cmpxchg", "atomic_try_cmpxchg_acquire"},
                {lock(arg(0)).token().when(ifNotZero())});
  accessAndCall(t, {"atomic_xchg", "atomic_xchg_acquire"},
                {unlock(arg(0)), lock(arg(0)).token().when(ifZero())});
  accessAndCall(t, {"atomic_set", "atomic_set_release"}, {unlock(arg(0)), release(arg(0))});
}

/// A reader that overlaps a writer throws away what it read, which is as good as a read lock.
void addSequenceCounters(Table& t) {
  call(t, {"__seqprop*_sequence"}, {lock(arg(0)).shared().token()});
  call(t, {"do_raw_write_seqcount_begin"}, {lock(arg(0))});
  call(t, {"do_read_seqcount_retry", "do___read_seqcount_retry", "do_raw_write_seqcount_end"},
       {unlock(arg(0))});
}

/// Whether a node is on a list decides who may touch the object around it.
void addLists(Table& t) {
  const Effect movesNode = event(LOCKGAP_WRITE_FLAG, arg(0));
  // An addition writes its node's flag and only reads the head's. So a splice of the whole list is
  // ordered after each addition, while two additions stay unordered.
  accessAndCall(t, {"list_add*", "list_move*"}, {movesNode, event(LOCKGAP_READ_FLAG, arg(1))});
  accessAndCall(t,
                {"list_del*", "list_splice*", "list_replace*", "hlist_add_*", "hlist_del*",
                 "rb_erase", "rb_link_node"},
                {movesNode});
}

void addDeclarations(Table& t) {
  // data_race() is a pair of calls to the first function of each rule.
  call(t, {"__kcsan_disable_current", "u64_stats_update_begin*", "u64_stats_fetch_begin*"},
       {event(LOCKGAP_DECLARE_BEGIN, named("declared"))});
  call(t, {"__kcsan_enable_current", "u64_stats_update_end*", "u64_stats_fetch_retry*"},
       {event(LOCKGAP_DECLARE_END, named("declared"))});
}

} // namespace

void addLockRules(Table& table) {
  addSpinningLocks(table);
  addSleepingLocks(table);
  addSemaphores(table);
  addBitsAndStates(table);
  addSequenceCounters(table);
  addLists(table);
  addDeclarations(table);
  // pass/overlay/scan/linux/lockdep.h turns lockdep's assertions into the first.
  table.lockAssertions = {"lockgap_note_held", "rwsem_assert_held*"};
  table.lockQuestions = {"mutex_is_locked", "spin_is_locked", "queued_spin_is_locked",
                         "rwsem_is_locked"};
  table.types.push_back({TypeKind::Lock,
                         {"spinlock", "raw_spinlock", "qspinlock", "rwlock_t", "qrwlock", "mutex",
                          "rw_semaphore", "semaphore", "seqcount", "seqcount_*", "seqlock_t"}});
}

} // namespace lockgap::knowledge
