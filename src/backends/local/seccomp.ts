import { constants } from 'node:os';
import type { GuestSystem } from '../backend.js';

// Namespaces do not cover the kernel's key rings or the sockets that lead to a hypervisor, and the
// other calls here are large parts of the kernel that no test needs. Programs treat them as absent.
// In order: add_key, request_key, keyctl, bpf, perf_event_open, userfaultfd, io_uring_setup.
const systems = {
  x64: { audit: 0xc000003e, socket: 41, absent: [248, 249, 250, 321, 298, 323, 425] },
  arm64: { audit: 0xc00000b7, socket: 198, absent: [217, 218, 219, 280, 241, 282, 425] },
};
const vsockFamily = 40;
const firstX32Call = 0x40000000;

const [load, ifEqual, ifAtLeast, give] = [0x20, 0x15, 0x35, 0x06];
const [callAt, archAt, firstArgumentAt] = [0, 4, 16];
const allow = 0x7fff0000;
const failWith = (errno: number): number => 0x00050000 | errno;

/** An operation, its operand, and how many instructions to skip when a test holds and when it does not. */
type Instruction = [number, number, number?, number?];

/** The classic BPF program that bubblewrap's `--seccomp` takes. */
export function seccompFilter(arch: GuestSystem['arch']): Buffer {
  const { audit, socket, absent } = systems[arch];
  const refuse: Instruction = [give, failWith(constants.errno.ENOSYS)];
  const program: Instruction[] = [
    [load, archAt],
    [ifEqual, audit, 1, 0],
    refuse,
    [load, callAt],
    [ifAtLeast, firstX32Call, 0, 1],
    refuse,
    ...absent.flatMap((call): Instruction[] => [[ifEqual, call, 0, 1], refuse]),
    [ifEqual, socket, 0, 3],
    [load, firstArgumentAt],
    [ifEqual, vsockFamily, 0, 1],
    [give, failWith(constants.errno.EAFNOSUPPORT)],
    [give, allow],
  ];
  return Buffer.concat(program.map(encode));
}

function encode([operation, operand, skipIfTrue = 0, skipIfFalse = 0]: Instruction): Buffer {
  const bytes = Buffer.from([operation, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
