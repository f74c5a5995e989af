#include "analyzer/engines/explore/x86/gate.h"

#include <csignal>
#include <ucontext.h>

namespace lockgap::explore {

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Gate lockgap_gate;
JumpTable lockgap_jumps;
void lockgap_enter();
void lockgap_abandon();
}
// NOLINTEND(readability-identifier-naming)

static_assert(offsetof(Gate, cpu.flags) == 128 && offsetof(Gate, cpu.resumeAt) == 136 &&
              offsetof(Gate, cpu.target) == 144 && offsetof(Gate, cpu.vectors) == 192 &&
              offsetof(Gate, hostStack) == 704 && offsetof(Gate, fuel) == 712 &&
              offsetof(Gate, spare) == 728 && offsetof(Gate, exit) == 752 &&
              jumpTableSize == 16384);
static_assert(static_cast<int>(Exit::Access) == 1 && static_cast<int>(Exit::OutOfFuel) == 2);

// `pushf` and `popf` would cost more than all the rest of a check.
asm(R"(
  .pushsection .text
  .set gate_rsp, lockgap_gate + 32
  .set gate_flags, lockgap_gate + 128
  .set gate_resume, lockgap_gate + 136
  .set gate_target, lockgap_gate + 144
  .set gate_vectors, lockgap_gate + 192
  .set gate_host_stack, lockgap_gate + 704
  .set gate_fuel, lockgap_gate + 712
  .set gate_spare, lockgap_gate + 728
  .set gate_exit, lockgap_gate + 752

  .macro flags_to_ax
    lahf
    seto %al
  .endm
  .macro ax_to_flags
    add $0x7f, %al
    sahf
  .endm
  .macro each_register action
    .set offset, 0
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
      \action \name
      .set offset, offset + 8
    .endr
  .endm
  .macro save_register name
    .ifnc \name, rsp
      mov %\name, lockgap_gate + offset(%rip)
    .endif
  .endm
  .macro load_register name
    mov lockgap_gate + offset(%rip), %\name
  .endm

  .globl lockgap_enter, lockgap_leave, lockgap_abandon, lockgap_pause
  .globl lockgap_check_access, lockgap_jump_to_target

lockgap_enter:
  .irp name, rbx, rbp, r12, r13, r14, r15, rax
    push %\name
  .endr
  mov %rsp, gate_host_stack(%rip)
  fxrstor64 gate_vectors(%rip)
  mov gate_flags(%rip), %rax
  ax_to_flags
  each_register load_register
  jmp *gate_resume(%rip)

lockgap_check_access:
  push %rax
  flags_to_ax
  push %rax
  push %rax
  call lockgap_must_stop_at_access
  test %al, %al
  pop %rax
  pop %rax
  jnz 1f
  ax_to_flags
  pop %rax
  ret
1:
  ax_to_flags
  pop %rax
  movl $1, gate_exit(%rip)
lockgap_pause:
  popq gate_resume(%rip)
  jmp 2f

lockgap_leave:
  mov %rsp, gate_rsp(%rip)
  movq $0, gate_resume(%rip)
2:
  each_register save_register
  flags_to_ax
  movzwl %ax, %eax
  mov %rax, gate_flags(%rip)
  fxsave64 gate_vectors(%rip)
lockgap_abandon:
  mov gate_host_stack(%rip), %rsp
  .irp name, rax, r15, r14, r13, r12, rbp, rbx
    pop %\name
  .endr
  ret

lockgap_jump_to_target:
  mov %rax, gate_spare(%rip)
  mov %rcx, gate_spare + 8(%rip)
  mov %rdx, gate_spare + 16(%rip)
  flags_to_ax
  movl $2, gate_exit(%rip)
  decq gate_fuel(%rip)
  jz 3f
  movl $0, gate_exit(%rip)
  mov gate_target(%rip), %rcx
  and $16383, %ecx
  shl $4, %ecx
  lea lockgap_jumps(%rip), %rdx
  add %rcx, %rdx
  mov gate_target(%rip), %rcx
  cmp (%rdx), %rcx
  jne 3f
  mov 8(%rdx), %rdx
  jmp 4f
3:
  lea lockgap_leave(%rip), %rdx
4:
  mov %rdx, gate_resume(%rip)
  ax_to_flags
  mov gate_spare(%rip), %rax
  mov gate_spare + 8(%rip), %rcx
  mov gate_spare + 16(%rip), %rdx
  jmp *gate_resume(%rip)
  .popsection
)");

namespace {

void onFault(int signal, siginfo_t* fault, void* context) {
  if (!lockgap_gate.isInside) {
    std::signal(signal, SIG_DFL);
    return;
  }
  greg_t& code = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  lockgap_gate.exit = Exit::Fault;
  lockgap_gate.signal = signal;
  lockgap_gate.faultingCode = code;
  lockgap_gate.faultingAddress = reinterpret_cast<std::uint64_t>(fault->si_addr);
  code = reinterpret_cast<greg_t>(&lockgap_abandon);
}

bool catchFaults() {
  static std::array<char, size_t{256} * 1024> stack;
  const stack_t alternate{stack.data(), 0, stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    sigaction(signal, &action, nullptr);
  return true;
}

} // namespace

Exit enterTranslatedCode() {
  [[maybe_unused]] static const bool isCatching = catchFaults();
  lockgap_gate.link = 0;
  lockgap_gate.isInside = true;
  lockgap_enter();
  lockgap_gate.isInside = false;
  return lockgap_gate.exit;
}

} // namespace lockgap::explore
