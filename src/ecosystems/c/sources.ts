export const EXTENSIONS = ['c', 'cc', 'cpp', 'cxx', 'h', 'hh', 'hpp', 'hxx', 'inl', 'ipp'];

export function isCSource(path: string): boolean {
  return EXTENSIONS.includes(path.slice(path.lastIndexOf('.') + 1));
}
