/** Whether a relative path stays inside the repository and out of `.git`, on any file system. */
export function isRepositoryPath(path: string): boolean {
  if (path.length > 4096 || /^([/\\]|[a-z]:)|\0/i.test(path)) return false;
  return path.split(/[/\\]/).every((part) => part !== '..' && !namesGitFolder(part));
}

/** The same, for a path that must name a file. */
export function isRepositoryFile(path: string): boolean {
  return isRepositoryPath(path) && path.split('/').every((part) => part !== '' && part !== '.');
}

// Windows and macOS know `.git` by further spellings.
function namesGitFolder(part: string): boolean {
  const visible = part.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, '');
  return /^(\.git|git~1)[. ]*(:|$)/i.test(visible);
}
