// Rust's standard library.
// tso mutex: clean
// tso channel: clean
// tso condvar: clean
// tso unguarded: exit-status
// tso dekker: clean
// tso relaxed-dekker: exit-status
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{mpsc, Condvar, Mutex};
use std::thread;

/// Runs `work` as 0 and as 1, at once.
fn in_two_threads(work: impl Fn(usize) -> usize + Sync) -> usize {
    thread::scope(|scope| {
        let other = scope.spawn(|| work(1));
        work(0) + other.join().unwrap()
    })
}

fn dekker(order: Ordering) {
    let wants = [AtomicUsize::new(0), AtomicUsize::new(0)];
    let held_back = in_two_threads(|me| {
        wants[me].store(1, order);
        wants[1 - me].load(order)
    });
    assert!(held_back > 0);
}

fn main() {
    let count = Mutex::new(0);
    match std::env::args().nth(1).unwrap().as_str() {
        "mutex" => {
            in_two_threads(|me| {
                *count.lock().unwrap() += 1;
                me
            });
            assert_eq!(*count.lock().unwrap(), 2);
        }
        "channel" => {
            let (sender, receiver) = mpsc::channel();
            let other = thread::spawn(move || sender.send(7).unwrap());
            assert_eq!(receiver.recv(), Ok(7));
            other.join().unwrap();
        }
        "condvar" => {
            let changed = Condvar::new();
            in_two_threads(|me| {
                let mut guard = count.lock().unwrap();
                *guard += me;
                changed.notify_one();
                *changed.wait_while(guard, |count| *count == 0).unwrap()
            });
        }
        "unguarded" => {
            let count = AtomicUsize::new(0);
            in_two_threads(|me| {
                count.store(count.load(Ordering::SeqCst) + 1, Ordering::SeqCst);
                me
            });
            assert_eq!(count.into_inner(), 2);
        }
        "dekker" => dekker(Ordering::SeqCst),
        _ => dekker(Ordering::Relaxed),
    }
}
