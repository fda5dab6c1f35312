"""Resource limits and a seccomp filter that a process applies to itself irreversibly."""

import ctypes
import os
import resource
import struct

MAX_FILE_BYTES = 16 << 20
MAX_OPEN_FILES = 64

# From linux/prctl.h, seccomp.h, bpf_common.h and sched.h.
PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 4, 22, 38, 2
BPF_LOAD, BPF_JEQ, BPF_JGE, BPF_JSET, BPF_RET = 0x20, 0x15, 0x35, 0x45, 0x06
SYSCALL_OFFSET, ARCHITECTURE_OFFSET, FIRST_ARGUMENT_OFFSET = 0, 4, 16
RETURN_ALLOW, RETURN_EPERM, RETURN_ENOSYS = 0x7FFF0000, 0x50001, 0x50026
CLONE_THREAD = 0x10000
# io_uring, clone3 and all that came after them. The C library falls back on older calls.
FIRST_UNSUPPORTED_SYSCALL = 425

# The audit architecture, clone, prlimit64, and the syscalls that are always denied: fork and vfork; unshare;
# those whose effect outlives a process (System V IPC, mq_open, add_key); and those that could slow the fork
# server (setpriority, sched_setaffinity, sched_setscheduler, sched_setattr).
SYSCALLS_BY_MACHINE = {
    "x86_64": (0xC000003E, 56, 302, (57, 58, 272, 29, 64, 68, 240, 248, 141, 203, 144, 314)),
    "aarch64": (0xC00000B7, 220, 261, (97, 194, 190, 186, 180, 217, 140, 122, 119, 274)),
}


class _BpfProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Limits:
    """Limits that are prepared once, so that each forked child makes only the system calls."""

    def __init__(self, memory_bytes: int) -> None:
        self.memory_bytes = memory_bytes
        self.prctl = ctypes.CDLL(None, use_errno=True).prctl
        self.prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
        instructions = _build_seccomp_filter(*SYSCALLS_BY_MACHINE[os.uname().machine])
        self.program = _BpfProgram(
            len(instructions), b"".join(struct.pack("HBBI", *instruction) for instruction in instructions)
        )
        self._call_prctl(PR_SET_NO_NEW_PRIVS, 1)
        # No other process may trace this one or open its memory.
        self._call_prctl(PR_SET_DUMPABLE, 0)
        for limit, maximum in (
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        ):
            resource.setrlimit(limit, (maximum, maximum))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def restrict_process(self) -> None:
        """Cap memory and forbid new processes, by seccomp since RLIMIT_NPROC does not bind root."""
        resource.setrlimit(resource.RLIMIT_AS, (self.memory_bytes, self.memory_bytes))
        self._call_prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(self.program))

    def _call_prctl(self, option: int, value: int, pointer: int = 0) -> None:
        if self.prctl(option, value, pointer, 0, 0):
            raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def _build_seccomp_filter(
    architecture: int, clone: int, prlimit: int, denied_syscalls: tuple[int, ...]
) -> list[tuple[int, int, int, int]]:
    """Return BPF instructions: (opcode, jump offset if true, jump offset if false, operand)."""
    deny, allow = (BPF_RET, 0, 0, RETURN_EPERM), (BPF_RET, 0, 0, RETURN_ALLOW)
    instructions = [
        (BPF_LOAD, 0, 0, ARCHITECTURE_OFFSET),
        (BPF_JEQ, 1, 0, architecture),
        deny,
        (BPF_LOAD, 0, 0, SYSCALL_OFFSET),
    ]
    instructions += [(BPF_JGE, 0, 1, FIRST_UNSUPPORTED_SYSCALL), (BPF_RET, 0, 0, RETURN_ENOSYS)]
    for syscall in denied_syscalls:
        instructions += [(BPF_JEQ, 0, 1, syscall), deny]
    instructions += [
        (BPF_JEQ, 0, 4, clone),
        (BPF_LOAD, 0, 0, FIRST_ARGUMENT_OFFSET),
        (BPF_JSET, 0, 1, CLONE_THREAD),
        allow,
        deny,
    ]
    instructions += [
        (BPF_JEQ, 0, 4, prlimit),
        (BPF_LOAD, 0, 0, FIRST_ARGUMENT_OFFSET),
        (BPF_JEQ, 0, 1, 0),
        allow,
        deny,
    ]
    return [*instructions, allow]
