import { mkdir, open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

// In the order of glibc's category numbers. The gap is LC_ALL, which has no file.
const categoryFiles = [
  'LC_CTYPE',
  'LC_NUMERIC',
  'LC_TIME',
  'LC_COLLATE',
  'LC_MONETARY',
  'LC_MESSAGES/SYS_LC_MESSAGES',
  null,
  'LC_PAPER',
  'LC_NAME',
  'LC_ADDRESS',
  'LC_TELEPHONE',
  'LC_MEASUREMENT',
  'LC_IDENTIFICATION',
];
const HEADER_BYTES = 56;
const NAME_ENTRY_BYTES = 12;

/** Writes one locale of a glibc `locale-archive` as the folder that `LOCPATH` can name. */
export async function extractLocale(archivePath: string, name: string, folder: string): Promise<void> {
  const archive = await open(archivePath);
  const read = async (position: number, length: number): Promise<Buffer> =>
    (await archive.read(Buffer.alloc(length), 0, length, position)).buffer;
  try {
    const header = await read(0, HEADER_BYTES);
    // The table of checksums follows those of names, strings and records.
    const tables = await read(0, header.readUInt32LE(44));
    const record = findRecord(tables, name);
    await mkdir(join(folder, 'LC_MESSAGES'), { recursive: true });
    for (const [index, file] of categoryFiles.entries()) {
      const at = record + 4 + index * 8;
      if (file)
        await writeFile(join(folder, file), await read(tables.readUInt32LE(at), tables.readUInt32LE(at + 4)));
    }
  } finally {
    await archive.close();
  }
}

function findRecord(tables: Buffer, name: string): number {
  const [start, slots] = [tables.readUInt32LE(8), tables.readUInt32LE(16)];
  for (let entry = start; entry < start + slots * NAME_ENTRY_BYTES; entry += NAME_ENTRY_BYTES) {
    const at = tables.readUInt32LE(entry + 4);
    if (at > 0 && tables.toString('latin1', at, tables.indexOf(0, at)) === name)
      return tables.readUInt32LE(entry + 8);
  }
  throw new Error('glibc has no such locale');
}
