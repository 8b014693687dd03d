import type { ProjectFiles } from '../ecosystem.js';

/** The same files, which add to `read` the path of each one whose text is taken. */
export function watchedFiles(files: ProjectFiles, read: Set<string>): ProjectFiles {
  return {
    paths: files.paths,
    has: (path) => files.has(path),
    read(path) {
      read.add(path);
      return files.read(path);
    },
  };
}
