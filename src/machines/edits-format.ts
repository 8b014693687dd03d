// What `edits.ts` and `edits.guest.ts` agree on.

/** `start` is the source as the install left it. It decides which files were edited; the patch is against `source`. */
export const refs = { source: 'refs/twin/source', start: 'refs/twin/start' };

/** How much new content one patch takes. The smallest files go in first. */
export const maxNewBytes = 64 * 1024 * 1024;

/** The exit code on a machine whose start was never marked. */
export const notStartedCode = 3;

/** A file or folder whose latest state is not in the patch. */
export interface UnsavedFile {
  path: string;
  why: 'unreadable' | 'too-large';
}
