export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function withForwardSlashes(path: string): string {
  return path.replace(/\\+/g, '/');
}
