import type { GuestSystem } from '../../backends/backend.js';

// Each passes its arguments to the kernel, and returns the error number as clock_nanosleep must.
const targets = {
  x64: {
    machine: 62,
    code: [
      '4989ca', // mov r10, rcx
      'b8e6000000', // mov eax, 230
      '0f05', // syscall
      'f7d8', // neg eax
      'c3', // ret
    ],
  },
  arm64: {
    machine: 183,
    code: [
      '680e80d2', // mov x8, 115
      '010000d4', // svc 0
      'e003004b', // neg w0, w0
      'c0035fd6', // ret
    ],
  },
};

const ET_DYN = 3;
const [PT_LOAD, PT_DYNAMIC, PT_GNU_STACK] = [1, 2, 0x6474e551];
const [EXECUTE, WRITE, READ] = [1, 2, 4];
const [DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ] = [4, 5, 6, 10];
const GLOBAL_FUNCTION = 0x12;
const PAGE = 0x10000;
const NAMES = '\0clock_nanosleep\0';
const at = { segments: 64, dynamic: 288, symbols: 384, hash: 432, names: 456, code: 480, end: 512 };

/**
 * A shared library whose one function is the kernel's own `clock_nanosleep`. libfaketime up to 0.9.10
 * moves the deadline of a monotonic sleep, which makes Python's `time.sleep` fail with EINVAL. It is laid
 * out here, as ELF-64, because neither the host nor the machine is sure to have a compiler.
 */
export function realSleepLibrary(arch: GuestSystem['arch']): Buffer {
  const { machine, code } = targets[arch];
  const file = Buffer.alloc(at.end);
  const put = (offset: number, ...fields: Buffer[]): number => Buffer.concat(fields).copy(file, offset);
  const segment = (type: number, flags: number, start: number, end: number, address: number): Buffer =>
    Buffer.concat([words(4, type, flags), words(8, start, address, address, end - start, end - start, PAGE)]);

  const identity = Buffer.from('\x7fELF\x02\x01\x01'.padEnd(16, '\0'), 'latin1');
  put(
    0,
    identity,
    words(2, ET_DYN, machine),
    words(4, 1),
    words(8, 0, at.segments, 0),
    words(4, 0),
    words(2, 64, 56, 4),
  );
  put(
    at.segments,
    segment(PT_LOAD, READ | EXECUTE, 0, at.end, 0),
    // The loader writes to the dynamic table, so the file is mapped a second time for it.
    segment(PT_LOAD, READ | WRITE, 0, at.end, PAGE),
    segment(PT_DYNAMIC, READ | WRITE, at.dynamic, at.symbols, PAGE + at.dynamic),
    segment(PT_GNU_STACK, READ | WRITE, 0, 0, 0),
  );
  put(
    at.dynamic,
    words(8, DT_HASH, at.hash, DT_STRTAB, at.names, DT_SYMTAB, at.symbols, DT_STRSZ, NAMES.length),
  );
  // After the empty symbol that every table starts with: name, kind, section and address.
  put(at.symbols + 24, words(4, 1), words(2, GLOBAL_FUNCTION, 1), words(8, at.code));
  // One bucket, two symbols, and the bucket holds the second.
  put(at.hash, words(4, 1, 2, 1));
  put(at.names, Buffer.from(NAMES));
  put(at.code, Buffer.from(code.join(''), 'hex'));
  return file;
}

function words(bytes: 2 | 4 | 8, ...values: number[]): Buffer {
  const buffer = Buffer.alloc(bytes * values.length);
  for (const [index, value] of values.entries()) buffer.writeUIntLE(value, index * bytes, Math.min(bytes, 4));
  return buffer;
}
